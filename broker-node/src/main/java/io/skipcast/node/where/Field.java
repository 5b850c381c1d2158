package io.skipcast.node.where;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A step in the tree of all the paths that a broker's expressions name, with its value in the message at hand. */
public final class Field {
    private Map<String, Field> children = Map.of();
    private int uses;
    private @Nullable Object value;
    private @Nullable Object converted;

    Field() {}

    /** Null if no expression asks for it. An element of an array is named by its index. */
    public @Nullable Field child(String name) {
        return children.get(name);
    }

    public boolean hasChildren() {
        return !children.isEmpty();
    }

    public boolean isSet() {
        return value != null;
    }

    void set(@Nullable Object next) {
        value = next;
        converted = null;
    }

    Object value() {
        return value == null ? Values.NULL : value;
    }

    /** A string as the number or boolean that it spells, since a header has no other way to be one. */
    Object converted() {
        if (converted == null) {
            converted = value instanceof String text ? Values.spelled(text) : value();
        }
        return converted;
    }

    Field add(List<String> path) {
        Field field = this;
        for (String step : path) {
            if (field.children.isEmpty()) {
                field.children = new HashMap<>(2);
            }
            field = field.children.computeIfAbsent(step, absent -> new Field());
            field.uses++;
        }
        return field;
    }

    void remove(List<String> path) {
        Field child = path.isEmpty() ? null : children.get(path.get(0));
        if (child != null && --child.uses == 0) {
            children.remove(path.get(0));
        } else if (child != null) {
            child.remove(path.subList(1, path.size()));
        }
    }
}
