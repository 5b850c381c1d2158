package io.skipcast.kafka;

import io.skipcast.broker.ConfigSection;
import io.skipcast.broker.Message;
import io.skipcast.broker.TopicFilter;
import io.skipcast.broker.plugin.Origin;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** From MQTT to Kafka. */
record OutRoute(
        String name,
        TopicFilter filter,
        String topic,
        Template<Publish> key,
        Map<String, Template<Publish>> headers,
        @Nullable String deadLetterTopic) {
    private static final String FIELDS = "topic, level.N, client, qos, property.NAME or json.PATH";
    private static final Pattern PRESENCE = Pattern.compile("\\$SYS/brokers/[^/]+/clients/.+");
    private static final Pattern LEVEL = Pattern.compile("[1-9]\\d{0,3}");

    /** What an out route's templates read. */
    record Publish(Message message, Origin origin) {}

    static OutRoute read(ConfigSection section) {
        TopicFilter filter = readFilter(section);
        String topic = KafkaNames.checked(section, "to", section.requiredText("to"));
        Map<String, Template<Publish>> headers = new LinkedHashMap<>();
        section.map("headers").forEach((name, text) -> {
            if (name.startsWith(OwnRecords.HEADER_PREFIX)) {
                throw section.error(
                        "headers." + name,
                        "names that start with " + OwnRecords.HEADER_PREFIX + " are the bridge's own");
            }
            headers.put(name, template(section, "headers." + name, text));
        });
        Template<Publish> key = template(section, "key", section.text("key").orElse("${topic}"));
        return new OutRoute(
                KafkaNames.read(section, "name").orElse(topic),
                filter,
                topic,
                key,
                headers,
                KafkaNames.read(section, "dead-letter").orElse(null));
    }

    private static Template<Publish> template(ConfigSection section, String key, String text) {
        return Template.read(section, key, text, OutRoute::field, FIELDS);
    }

    private static Template.@Nullable Field<Publish> field(String kind, String argument) {
        if (argument.isEmpty()) {
            return switch (kind) {
                case "topic" -> Template.text(publish -> publish.message().topic());
                case "client" -> Template.text(publish -> publish.origin().name());
                case "qos" ->
                    Template.text(
                            publish -> Integer.toString(publish.message().qos().level()));
                default -> null;
            };
        }
        return switch (kind) {
            case "level" -> LEVEL.matcher(argument).matches() ? level(Integer.parseInt(argument)) : null;
            case "property" -> Template.text(publish -> property(publish.message(), argument));
            case "json" -> JsonField.of(argument, publish -> publish.message().payload());
            default -> null;
        };
    }

    private static Template.Field<Publish> level(int fromOne) {
        return Template.text(publish -> {
            String[] levels = publish.message().topic().split("/", -1);
            return fromOne <= levels.length ? levels[fromOne - 1] : "";
        });
    }

    private static String property(Message message, String name) {
        String last = "";
        for (Message.UserProperty property : message.userProperties()) {
            if (property.name().equals(name)) {
                last = property.value();
            }
        }
        return last;
    }

    private static TopicFilter readFilter(ConfigSection section) {
        String text = section.requiredText("from").strip();
        if (text.startsWith("$share/")
                || (text.startsWith("$SYS") && !PRESENCE.matcher(text).matches())) {
            throw section.error(
                    "from", "an out route takes a plain filter, and of $SYS sees only $SYS/brokers/+/clients/#");
        }
        try {
            return new TopicFilter(text);
        } catch (IllegalArgumentException e) {
            throw section.error("from", String.valueOf(e.getMessage()));
        }
    }
}
