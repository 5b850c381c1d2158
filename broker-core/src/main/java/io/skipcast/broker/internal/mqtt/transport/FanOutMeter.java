package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.node.model.InternalMessage;
import org.jspecify.annotations.Nullable;

/**
 * Times some of a loop's turns, from encoding their first message to the last write to a socket, to learn what serving
 * one subscriber costs.
 */
public final class FanOutMeter {
    private static final long PAUSE_NANOS = 20_000_000;

    /** Hears of a timed turn, on that turn's loop. */
    @FunctionalInterface
    public interface Listener {
        /** {@code topic} is empty if the turn served several. */
        void measured(String topic, long subscribers, long nanos);
    }

    private final Listener listener;
    private long startedAtNanos = System.nanoTime() - PAUSE_NANOS;
    private boolean inTurn;

    /** Null unless this turn is being timed. */
    private @Nullable String topic;

    FanOutMeter(Listener listener) {
        this.listener = listener;
    }

    /** Call once for each message, however many it goes to. */
    void encoding(InternalMessage message) {
        if (!inTurn) {
            inTurn = true;
            long now = System.nanoTime();
            if (now - startedAtNanos >= PAUSE_NANOS) {
                startedAtNanos = now;
                topic = message.topic();
            }
        } else if (topic != null && !topic.equals(message.topic())) {
            topic = "";
        }
    }

    /**
     * A socket counts once, however many messages it got. The last subscriber waits for the writes before its own, and a cost
     * for each message would fall as a topic got busier, and so gather the busiest on one broker.
     *
     * <p>The {@code sockets} include those that got only answers, whose share of the time is left out.
     */
    void written(int subscribers, int sockets) {
        if (topic != null && subscribers > 0) {
            listener.measured(topic, subscribers, (System.nanoTime() - startedAtNanos) * subscribers / sockets);
        }
        inTurn = false;
        topic = null;
    }
}
