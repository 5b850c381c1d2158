package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.ConfigSection;
import io.skipcast.broker.TopicLevel;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Text with fields, as in {@code scores/${json.league:-none}/${key}}. What follows {@code :-} stands in for a field
 * that is missing or empty.
 *
 * @param <S> what the fields are read from
 */
final class Template<S> {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^{}]*)}");

    /** One more than the slots: they stand before, between and after them. */
    private final List<String> literals;

    private final List<Slot<S>> slots;

    /** Reads a value, or gives null where there is none. */
    @FunctionalInterface
    interface Field<S> {
        byte @Nullable [] read(S source);

        /** What to add to the report that the field is missing, or nothing. */
        default String advice(S source) {
            return "";
        }
    }

    /** Knows the field {@code ${kind.argument}}, or gives null. The argument may be empty. */
    @FunctionalInterface
    interface Fields<S> {
        @Nullable
        Field<S> find(String kind, String argument);
    }

    private record Slot<S>(String name, Field<S> field, byte @Nullable [] fallback) {
        byte @Nullable [] read(S source) {
            byte[] value = field.read(source);
            return value == null || value.length == 0 ? fallback : value;
        }

        String toLevel(S source) throws UndeliverableException {
            byte[] value = read(source);
            if (value == null) {
                throw new UndeliverableException(
                        UndeliverableException.Reason.MISSING_FIELD,
                        "it has no value for ${" + name + "}" + field.advice(source));
            }
            return TopicLevel.encode(value);
        }
    }

    private Template(List<String> literals, List<Slot<S>> slots) {
        this.literals = literals;
        this.slots = slots;
    }

    /** Parses the text that was given at a key. {@code expected} lists the fields for an error. */
    static <S> Template<S> read(ConfigSection section, String key, String text, Fields<S> fields, String expected) {
        List<String> literals = List.of(PLACEHOLDER.split(text, -1));
        if (literals.stream().anyMatch(literal -> literal.contains("${"))) {
            throw section.error(key, "a ${ has no closing }");
        }
        List<Slot<S>> slots = new ArrayList<>();
        for (Matcher placeholder = PLACEHOLDER.matcher(text); placeholder.find(); ) {
            String[] nameAndFallback = placeholder.group(1).split(":-", 2);
            String name = nameAndFallback[0].strip();
            String[] parts = name.split("\\.", 2);
            Field<S> field = fields.find(parts[0].toLowerCase(Locale.ROOT), parts.length == 2 ? parts[1] : "");
            if (field == null) {
                throw section.error(key, "${" + name + "} is not a field; use " + expected);
            }
            byte[] fallback = nameAndFallback.length == 2 ? nameAndFallback[1].getBytes(UTF_8) : null;
            slots.add(new Slot<>(name, field, fallback));
        }
        return new Template<>(literals, slots);
    }

    /** A field whose value is text. */
    static <S> Field<S> text(Function<S, String> reader) {
        return source -> reader.apply(source).getBytes(UTF_8);
    }

    /** The text with each field replaced by the same stand-in. */
    String shape(String standIn) {
        return String.join(standIn, literals);
    }

    /** The text with each field replaced by what stands in for its name. */
    String shape(UnaryOperator<String> standIns) {
        StringBuilder text = new StringBuilder(literals.get(0));
        for (int i = 0; i < slots.size(); i++) {
            text.append(standIns.apply(slots.get(i).name().toLowerCase(Locale.ROOT)))
                    .append(literals.get(i + 1));
        }
        return text.toString();
    }

    boolean hasEmptyFallback() {
        return slots.stream().anyMatch(slot -> slot.fallback() != null && slot.fallback().length == 0);
    }

    /** Whether a field is all of some level of the topic. */
    boolean hasLevelOf(String field) {
        return IntStream.range(0, slots.size())
                .anyMatch(i -> slots.get(i).name().equalsIgnoreCase(field)
                        && slots.get(i).fallback() == null
                        && (literals.get(i).endsWith("/")
                                || (i == 0 && literals.get(0).isEmpty()))
                        && (literals.get(i + 1).startsWith("/")
                                || (i == slots.size() - 1 && literals.get(i + 1).isEmpty())));
    }

    /** Whether it has a field {@code ${kind.argument}}, with any argument. */
    boolean uses(String kind) {
        return slots.stream()
                .anyMatch(slot -> slot.name().toLowerCase(Locale.ROOT).startsWith(kind + "."));
    }

    /** Fills in an MQTT topic. Each value is escaped, so it stays inside its level. */
    String toTopic(S source) throws UndeliverableException {
        return toTopic(source, name -> false, "");
    }

    /** The same, with a stand-in for the fields whose names pass the test. */
    String toTopic(S source, Predicate<String> unknown, String standIn) throws UndeliverableException {
        // There are few fields, and one concatenation makes the string at its size, which a builder would copy.
        String topic = literals.get(0);
        for (int i = 0; i < slots.size(); i++) {
            Slot<S> slot = slots.get(i);
            boolean known = standIn.isEmpty() || !unknown.test(slot.name().toLowerCase(Locale.ROOT));
            topic = topic + (known ? slot.toLevel(source) : standIn) + literals.get(i + 1);
        }
        return topic;
    }

    /** Fills in the values as they are. Null if one is missing. */
    byte @Nullable [] toBytes(S source) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.writeBytes(literals.get(0).getBytes(UTF_8));
        for (int i = 0; i < slots.size(); i++) {
            byte[] value = slots.get(i).read(source);
            if (value == null) {
                return null;
            }
            bytes.writeBytes(value);
            bytes.writeBytes(literals.get(i + 1).getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
