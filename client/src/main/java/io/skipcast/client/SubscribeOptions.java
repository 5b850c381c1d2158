package io.skipcast.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.net.URLEncoder;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What a subscription asks for beside its filter. It is immutable, so each method gives a changed copy.
 *
 * <pre>{@code
 * new SubscribeOptions().from(From.earliest()).where("json.price > 10").maxRate(2)
 * }</pre>
 */
public final class SubscribeOptions {
    private static final double MIN_RATE = 0.001;
    private static final double MAX_RATE = 1_000;

    final Qos qos;
    final @Nullable From from;
    private final @Nullable String where;
    private final @Nullable String maxRate;

    /** Every message from now on, at QoS 1. */
    public SubscribeOptions() {
        this(Qos.AT_LEAST_ONCE, null, null, null);
    }

    private SubscribeOptions(Qos qos, @Nullable From from, @Nullable String where, @Nullable String maxRate) {
        this.qos = qos;
        this.from = from;
        this.where = where;
        this.maxRate = maxRate;
    }

    /** The highest QoS at which messages come. With {@link #from} it is always 1, since the cursor makes each come once. */
    public SubscribeOptions qos(Qos highest) {
        return new SubscribeOptions(Objects.requireNonNull(highest, "qos"), from, where, maxRate);
    }

    /**
     * Replays a Kafka route that has {@code replay}. The handler gets each matching record from the start on, once and in the
     * order of its partition, through lost connections, lost sessions and crashes of brokers. Where Kafka no longer has what it
     * needs, the subscription goes on from now, and {@link ClientListener#onGap} says so. It gets no retained messages.
     */
    public SubscribeOptions from(From start) {
        return new SubscribeOptions(qos, Objects.requireNonNull(start, "start"), where, maxRate);
    }

    /** Only the messages that match, as in {@code json.price > 10 and header.region = eu}. The broker checks the expression. */
    public SubscribeOptions where(String expression) {
        return new SubscribeOptions(qos, from, Objects.requireNonNull(expression, "expression"), maxRate);
    }

    /**
     * At most so many messages a second of each topic. The newest always arrives.
     *
     * @param perSecond from 0.001 to 1,000
     */
    public SubscribeOptions maxRate(double perSecond) {
        if (!(perSecond >= MIN_RATE && perSecond <= MAX_RATE)) {
            throw new IllegalArgumentException("a rate is from 0.001 to 1000 messages a second, not " + perSecond);
        }
        return new SubscribeOptions(
                qos, from, where, BigDecimal.valueOf(perSecond).toPlainString());
    }

    /**
     * The filter with all options but {@code from}, which changes with each message. They are not user properties, since the
     * library leaves those out when it subscribes again after a lost session.
     */
    String spell(String filter) {
        StringJoiner query = new StringJoiner("&", "$with/", "/").setEmptyValue("");
        if (where != null) {
            // A plus would be a wildcard.
            query.add("where=" + URLEncoder.encode(where, UTF_8).replace("+", "%20"));
        }
        if (maxRate != null) {
            query.add("max-rate=" + maxRate);
        }
        return query + filter;
    }
}
