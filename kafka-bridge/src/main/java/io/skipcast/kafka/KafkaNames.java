package io.skipcast.kafka;

import io.skipcast.broker.ConfigSection;
import java.util.Optional;
import java.util.regex.Pattern;

/** Kafka's rules for the names of topics, which also serve for routes. */
final class KafkaNames {
    private static final Pattern LEGAL = Pattern.compile("(?!\\.\\.?$)[A-Za-z0-9._-]{1,249}");

    private KafkaNames() {}

    static String checked(ConfigSection section, String key, String name) {
        String stripped = name.strip();
        if (!LEGAL.matcher(stripped).matches()) {
            throw section.error(
                    key, "expected up to 249 letters, digits, dots, dashes and underscores, not \"" + stripped + "\"");
        }
        return stripped;
    }

    /** The name at the key, if there is one. */
    static Optional<String> read(ConfigSection section, String key) {
        return section.text(key).map(name -> checked(section, key, name));
    }

    /** A name made from any text. */
    static String from(String text) {
        return text.replaceAll("[^A-Za-z0-9._-]+", "_");
    }
}
