package io.skipcast.spring;

import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps Spring away from the {@code ${...}} that are the Kafka bridge's: the fields of a route's templates, and the
 * references to Kafka's config providers. Spring would take what follows their colon for a default.
 */
final class KafkaPlaceholders {
    private static final Pattern TEMPLATE_KEY =
            Pattern.compile("(?i)kafka\\.(in|out)(\\[\\d+])?\\.(to|key|headers\\..*)");
    private static final String FIELD =
            "\\s*((key|topic|partition|client|qos)\\s*[:}]|(json|header|level|property)\\.)";

    /** Stands for an opening while Spring looks. No setting holds a NUL. */
    private static final String HIDDEN = "\0";

    private final String provider;

    KafkaPlaceholders(Map<String, String> settings) {
        provider = settings.entrySet().stream()
                .filter(setting -> setting.getKey().matches("(?i)kafka\\.\\w+\\.config\\.providers"))
                .flatMap(setting -> Stream.of(setting.getValue().split(",")))
                .map(name -> Pattern.quote(name.strip()))
                .collect(Collectors.joining("|", "(", "):"));
    }

    /** Has Spring fill in all other placeholders. One that is escaped for Spring is left as it was meant. */
    String resolveOthers(String key, String value, UnaryOperator<String> spring) {
        if (!key.startsWith("kafka.")) {
            return spring.apply(value);
        }
        String own = TEMPLATE_KEY.matcher(key).matches() ? FIELD : provider;
        return spring.apply(value.replaceAll("(?i)\\\\?\\$\\{(?=" + own + ")", HIDDEN))
                .replace(HIDDEN, "${");
    }
}
