package io.skipcast.benchmarks.faults;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5MessageException;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishResult;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Publishes numbered messages on a topic of its own, and times the silences between their acknowledgements. */
final class NumberedPublisher {
    /** Past 64 unfinished publishes, the library would block its caller. */
    private static final int WINDOW = 32;

    private final DeliveryLedger.Source source;
    private final StockSession session;
    private final DeliveryLedger ledger;
    private final Timeline timeline;
    private int sent;
    private int answered;
    private int refused;
    private boolean refusing;
    private int acknowledgedUpTo;
    private long lastAcknowledgementNanos = System.nanoTime();
    private long longestStallNanos;

    NumberedPublisher(DeliveryLedger.Source source, StockSession session, DeliveryLedger ledger, Timeline timeline) {
        this.source = source;
        this.session = session;
        this.ledger = ledger;
        this.timeline = timeline;
    }

    static String topic(DeliveryLedger.Source source) {
        return "faults/" + source.name();
    }

    /** Called from one thread only, which keeps the messages in order. */
    void publish() {
        int sequence;
        synchronized (this) {
            if (sent - answered == WINDOW) {
                return;
            }
            sequence = sent++;
        }
        session.client()
                .publishWith()
                .topic(topic(source))
                .qos(source.qos() == 1 ? MqttQos.AT_LEAST_ONCE : MqttQos.EXACTLY_ONCE)
                .payload(ByteBuffer.allocate(64).putInt(sequence).array())
                .send()
                .whenComplete((result, error) -> answered(sequence, result, error));
    }

    /** Becomes true when a message that is sent from now on has been acknowledged. */
    synchronized BooleanSupplier progress() {
        int mark = sent;
        return () -> {
            synchronized (this) {
                return acknowledgedUpTo > mark;
            }
        };
    }

    /** The longest silence since the last call, including one that has not ended. */
    synchronized Duration takeLongestStall() {
        long now = System.nanoTime();
        Duration longest = Duration.ofNanos(Math.max(longestStallNanos, now - lastAcknowledgementNanos));
        longestStallNanos = 0;
        lastAcknowledgementNanos = now;
        return longest;
    }

    synchronized int unanswered() {
        return sent - answered;
    }

    synchronized int refused() {
        return refused;
    }

    @Override
    public String toString() {
        return source.name();
    }

    private synchronized void answered(int sequence, @Nullable Mqtt5PublishResult result, @Nullable Throwable error) {
        answered++;
        Throwable refusal = result == null ? error : result.getError().orElse(null);
        if (refusal != null) {
            refused++;
            if (!refusing) {
                Object answer = refusal instanceof Mqtt5MessageException e ? e.getMqttMessage() : refusal;
                timeline.note("REFUSED: " + source.name() + " from #" + sequence + ": " + answer);
            }
            refusing = true;
            return;
        }
        refusing = false;
        ledger.acknowledged(source, sequence);
        acknowledgedUpTo = Math.max(acknowledgedUpTo, sequence + 1);
        long now = System.nanoTime();
        longestStallNanos = Math.max(longestStallNanos, now - lastAcknowledgementNanos);
        lastAcknowledgementNanos = now;
    }
}
