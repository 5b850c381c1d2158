package io.skipcast.broker.internal.subscription;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.internal.config.Units;
import io.skipcast.node.model.HistoryCursor;
import io.skipcast.node.model.Start;
import io.skipcast.node.where.Expression;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The options of a subscription. Each spelling of them becomes a URL query first: {@code $with/QUERY/FILTER} holds one, and
 * the user properties of a SUBSCRIBE are added to it as {@linkplain #pair pairs}.
 *
 * @param from where a subscription with a cursor starts, or null for an ordinary one
 * @param where what a message must match, or null
 * @param intervalMillis the least time between two messages of a topic that {@code max-rate} allows, or 0
 */
public record FilterOptions(@Nullable Start from, @Nullable Expression where, int intervalMillis) {
    public static final FilterOptions NONE = new FilterOptions(null, null, 0);
    public static final String FROM = "from";
    public static final String WHERE = "where";
    public static final String MAX_RATE = "max-rate";
    public static final List<String> NAMES = List.of(FROM, WHERE, MAX_RATE);

    private static final Pattern RATE = Pattern.compile("\\d{1,4}(\\.\\d{1,20})?");

    /** One option of a query. */
    public static String pair(String name, String value) {
        return name + "=" + URLEncoder.encode(value, UTF_8);
    }

    /** An {@link IllegalArgumentException} says what is wrong, in words for the subscriber. */
    public static FilterOptions parse(String query) {
        if (query.isEmpty()) {
            return NONE;
        }
        Map<String, String> values = new HashMap<>();
        for (String pair : query.split("&", -1)) {
            String[] parts = pair.split("=", 2);
            if (parts.length < 2 || !NAMES.contains(parts[0])) {
                throw new IllegalArgumentException(
                        "an option reads NAME=VALUE, and the names are: " + String.join(", ", NAMES));
            }
            if (values.put(parts[0], decode(parts[0], parts[1])) != null) {
                throw new IllegalArgumentException(parts[0] + " is given twice");
            }
        }
        String from = values.get(FROM);
        String where = values.get(WHERE);
        String rate = values.get(MAX_RATE);
        return new FilterOptions(
                from == null ? null : start(from),
                where == null ? null : Expression.parse(where),
                rate == null ? 0 : intervalMillis(rate));
    }

    /** Reads a value of {@code from}. No cursor begins with a digit. */
    public static Start start(String text) {
        try {
            return switch (text) {
                case "now" -> new Start.Now();
                case "earliest" -> new Start.Earliest();
                default ->
                    !text.isEmpty() && Character.isDigit(text.charAt(0))
                            ? new Start.Back(Units.duration(text).toMillis())
                            : HistoryCursor.parse(text);
            };
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "from must be now, earliest, a time with its unit such as 10m, or a whole cursor", e);
        }
    }

    private static int intervalMillis(String text) {
        double rate = RATE.matcher(text).matches() ? Double.parseDouble(text) : 0;
        if (rate < 0.001 || rate > 1_000) {
            throw new IllegalArgumentException(
                    "max-rate is a number of messages a second from 0.001 to 1000, such as 2 or 0.2");
        }
        return (int) Math.ceil(1_000 / rate);
    }

    private static String decode(String name, String value) {
        try {
            return URLDecoder.decode(value, UTF_8);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("the value of " + name + " has a % without two hexadecimal digits", e);
        }
    }
}
