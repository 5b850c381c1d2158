package io.skipcast.broker.internal.config;

import io.skipcast.broker.ConfigException;
import java.util.Locale;
import java.util.Map;

/** Reads variables such as {@code SKIPCAST_CLUSTER__LINK_PORT}, where {@code __} is a dot and {@code _} a dash. */
final class Environment {
    private static final String PREFIX = "SKIPCAST_";

    private Environment() {}

    static Map<String, Value> read(Map<String, String> variables) {
        Map<String, Value> values = Values.emptyLayer();
        variables.forEach((name, text) -> {
            if (name.startsWith(PREFIX) && isSetting(name, text)) {
                values.put(keyOf(name), new Value(text, name));
            }
        });
        return values;
    }

    /** Other programs use the prefix too: Kubernetes sets {@code SKIPCAST_PORT=tcp://...} for a service of that name. */
    private static boolean isSetting(String name, String text) {
        if (name.contains("__")) {
            return true;
        }
        for (Setting<?> setting : Keys.all()) {
            String proper = nameOf(setting.key());
            if (proper.equals(name)) {
                return true;
            }
            if (proper.replace("__", "_").equals(name) && !text.startsWith("tcp://")) {
                throw new ConfigException(name + ": write " + proper + ", with two underscores for the dot");
            }
        }
        return false;
    }

    private static String keyOf(String name) {
        return name.substring(PREFIX.length())
                .toLowerCase(Locale.ROOT)
                .replaceAll("__(\\d+)(?=__|$)", "[$1]")
                .replace("__", ".")
                .replace('_', '-');
    }

    private static String nameOf(String key) {
        return PREFIX + key.toUpperCase(Locale.ROOT).replace(".", "__").replace('-', '_');
    }
}
