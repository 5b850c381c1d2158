package io.skipcast.node.where;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * The fields of the message at hand. Its payload is read when the first expression asks for a field of it, and that one pass
 * takes the fields of all the others too. No tree of the document is built, so its size costs no memory.
 */
final class MessageFields {
    /** The default of {@code limits.max-packet}. A payload is read on the node's thread, so this bounds how long that takes. */
    private static final int MAX_PAYLOAD_BYTES = 1 << 20;

    private static final InternalMessage NONE = InternalMessage.of("", new byte[0], 0, false);

    private final ContentReader reader;
    private final Stats stats;
    private final Field json = new Field();
    private final Field headers = new Field();
    private final List<Field> set = new ArrayList<>();
    private final BiConsumer<Field, Object> found = this::found;
    private InternalMessage message = NONE;
    private long serial;
    private boolean jsonRead;
    private boolean headersRead;

    MessageFields(ContentReader reader, Stats stats) {
        this.reader = reader;
        this.stats = stats;
    }

    /** Returns a number that changes with the message. The copies that bear different cursors count as one. */
    long turnTo(InternalMessage next) {
        if (next.payload() != message.payload() || next.properties() != message.properties()) {
            startOver(next);
        }
        return serial;
    }

    /** The result gives the field with its value in the message at hand. */
    Supplier<Field> add(Expression.FieldName name) {
        // The message at hand was read without it.
        startOver(NONE);
        Field field = (name.header() ? headers : json).add(name.path());
        return name.header() ? () -> withHeadersRead(field) : () -> withJsonRead(field);
    }

    void remove(Expression.FieldName name) {
        (name.header() ? headers : json).remove(name.path());
    }

    private void startOver(InternalMessage next) {
        unsetFrom(0);
        message = next;
        serial++;
        jsonRead = false;
        headersRead = false;
    }

    private Field withJsonRead(Field field) {
        if (!jsonRead) {
            jsonRead = true;
            readJson(message.payload());
        }
        return field;
    }

    private void readJson(byte[] payload) {
        int before = set.size();
        if (payload.length > MAX_PAYLOAD_BYTES) {
            stats.add(Count.PAYLOADS_TOO_LARGE_TO_PARSE, 1);
        } else if (reader.readJson(payload, json, found)) {
            stats.add(Count.PAYLOADS_PARSED, 1);
        } else {
            unsetFrom(before);
            stats.add(Count.PAYLOADS_NOT_JSON, 1);
        }
    }

    private Field withHeadersRead(Field field) {
        if (!headersRead) {
            headersRead = true;
            reader.readHeaders(message.properties(), (name, value) -> {
                Field header = headers.child(name);
                if (header != null) {
                    found(header, value);
                }
            });
        }
        return field;
    }

    private void found(Field field, Object value) {
        if (!field.isSet()) {
            set.add(field);
        }
        field.set(value);
    }

    private void unsetFrom(int first) {
        while (set.size() > first) {
            set.remove(set.size() - 1).set(null);
        }
    }
}
