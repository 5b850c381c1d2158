package io.skipcast.node.routing.publish;

import io.skipcast.node.model.Position;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.rpc.Clock;
import java.util.Random;

/**
 * Picks a few of this broker's publishes to watch: all of them when it is quiet, and some dozens a tick however busy it
 * gets. Any other publish costs a look at its first character, and one decrement.
 */
public final class PublishSampler {
    private static final int SAMPLES_PER_TICK = 32;
    private static final int MAX_STRIDE = 1 << 16;

    /** Hears of the samples. */
    public interface Observer {
        /** The sample stands for {@code weight} publishes. */
        void published(String topic, int weight);

        /** A sampled QoS 1 or 2 publish has been accepted, so long after it reached the node. */
        void acknowledged(long nanos);
    }

    private final Clock clock;
    private final Observer observer;
    private final Random gaps = new Random(0);
    private int stride = 1;
    private int gap = 1;
    private int untilNext = 1;
    private int samples;

    public PublishSampler(Clock clock, Observer observer) {
        this.clock = clock;
        this.observer = observer;
    }

    void admitted(PendingPublish pending) {
        if (isBrokersOwn(pending.message.topic()) || --untilNext > 0) {
            return;
        }
        observer.published(pending.message.topic(), gap);
        pending.sampledAtNanos = clock.nanos();
        if (++samples % SAMPLES_PER_TICK == 0) {
            stride = Math.min(MAX_STRIDE, 2 * stride);
        }
        // Uneven gaps, so that topics that take turns are all seen.
        gap = 1 + gaps.nextInt(2 * stride - 1);
        untilNext = gap;
    }

    void finished(PendingPublish pending, PublishOutcome outcome) {
        if (pending.sampledAtNanos != PendingPublish.NOT_SAMPLED
                && outcome == PublishOutcome.ACCEPTED
                && pending.message.qos() > 0) {
            observer.acknowledged(clock.nanos() - pending.sampledAtNanos);
        }
    }

    void tick() {
        if (samples < SAMPLES_PER_TICK / 4 && stride > 1) {
            stride /= 2;
            int skipped = Math.max(0, untilNext - stride);
            gap -= skipped;
            untilNext -= skipped;
        }
        samples = 0;
    }

    /** Statistics, presence events and reports of a history's progress are nobody's traffic. */
    private static boolean isBrokersOwn(String topic) {
        return topic.startsWith("$") && (topic.startsWith("$SYS/") || topic.equals(Position.PROGRESS_TOPIC));
    }
}
