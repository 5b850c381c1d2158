package io.skipcast.kafka;

import io.skipcast.broker.ConfigSection;
import java.util.List;

/** An MQTT topic filter. The broker hands a sink what any of its filters matches, and this tells the routes apart. */
record TopicFilter(String text, List<String> levels) {
    static TopicFilter read(ConfigSection section, String key) {
        String text = section.requiredText(key).strip();
        if (text.startsWith("$share/") || text.startsWith("$SYS")) {
            throw section.error(key, "an out route takes a plain filter, and never sees $SYS");
        }
        if (!text.matches("(([^/+#\\x00]*+|\\+)/)*+([^/+#\\x00]*+|\\+|#)")) {
            throw section.error(key, "not an MQTT filter: + and # are whole levels, and # is the last");
        }
        return new TopicFilter(text, List.of(text.split("/", -1)));
    }

    boolean matches(String topic) {
        if (topic.startsWith("$") && !text.startsWith("$")) {
            return false;
        }
        int start = 0;
        for (String level : levels) {
            if (level.equals("#")) {
                return true;
            }
            if (start > topic.length()) {
                return false;
            }
            int slash = topic.indexOf('/', start);
            int end = slash < 0 ? topic.length() : slash;
            if (!level.equals("+") && !(end - start == level.length() && topic.startsWith(level, start))) {
                return false;
            }
            start = end + 1;
        }
        return start > topic.length();
    }
}
