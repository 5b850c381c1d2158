package io.skipcast.kafka;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Describes the failures of Kafka's clients, which may quote their configuration, without its secrets. */
final class Secrets {
    private static final Pattern SECRET_NAME = Pattern.compile("(?i)passw|passphrase|secret|token|credential|jaas|key");
    private static final Pattern JAAS_SECRET =
            Pattern.compile("(?i)(?:passw|secret|token)\\w*\\s*=\\s*(?:\"([^\"]+)\"|'([^']+)'|([^\\s;]+))");
    private static final int MAX_CAUSES = 5;

    private final List<String> values = new ArrayList<>();

    /** For the properties that Kafka's own definitions do not cover. */
    static boolean looksSecret(String name) {
        return SECRET_NAME.matcher(name).find();
    }

    void add(String value) {
        values.add(value);
        JAAS_SECRET
                .matcher(value)
                .results()
                .forEach(option -> IntStream.rangeClosed(1, option.groupCount())
                        .mapToObj(option::group)
                        .filter(Objects::nonNull)
                        .forEach(values::add));
        values.removeIf(String::isBlank);
        // A secret inside a longer one must not break that one up first.
        values.sort(Comparator.comparingInt(String::length).reversed());
    }

    /** One line with the failure's causes. It is all that the bridge ever shows of a failure. */
    String describe(Throwable failure) {
        String text = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .filter(cause -> !(cause instanceof CompletionException))
                .map(Secrets::describeOne)
                .collect(Collectors.joining("; "));
        for (String value : values) {
            text = text.replace(value, "(hidden)");
        }
        return text.replaceAll("\\p{Cc}+", " ");
    }

    private static String describeOne(Throwable failure) {
        StackTraceElement[] frames = failure.getStackTrace();
        if (frames.length > 0 && frames[0].getClassName().endsWith(".security.JaasConfig")) {
            // Its parser quotes the word at which it stopped, which may be any part of a password.
            return "sasl.jaas.config is malformed: check its quotes and its closing semicolon";
        }
        return failure.getClass().getSimpleName() + (failure.getMessage() == null ? "" : ": " + failure.getMessage());
    }
}
