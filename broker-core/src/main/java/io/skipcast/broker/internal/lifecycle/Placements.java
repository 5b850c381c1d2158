package io.skipcast.broker.internal.lifecycle;

import io.micrometer.core.instrument.Timer;
import io.skipcast.broker.TopicPlacement;
import io.skipcast.broker.internal.metrics.Metrics;
import io.skipcast.node.coordinator.CoordinatorListener;
import io.skipcast.node.coordinator.PlacementLookup;
import io.skipcast.node.membership.Member;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Where each topic's subscribers should connect, by the latest word of whichever node is alive. For any thread. */
final class Placements implements CoordinatorListener {
    private final String self;
    private final Timer latency;
    private volatile @Nullable PlacementLookup lookup;

    Placements(String self, Metrics metrics) {
        this.self = self;
        latency = Timer.builder("skipcast.publish.latency")
                .description("From a QoS 1 or 2 publish reaching the node to its acknowledgement; sampled")
                .serviceLevelObjectives(LongStream.of(100, 250, 500)
                        .flatMap(micros ->
                                LongStream.of(1, 10, 100, 1_000, 10_000).map(scale -> scale * micros))
                        .sorted()
                        .mapToObj(micros -> Duration.ofNanos(1_000 * micros))
                        .toArray(Duration[]::new))
                .register(metrics.registry());
        metrics.gauge("plan.version", "The version of the placement plan that the broker follows", this::planVersion);
    }

    @Override
    public void lookupChanged(PlacementLookup latest) {
        lookup = latest;
    }

    @Override
    public void publishAcknowledged(long nanos) {
        latency.record(nanos, TimeUnit.NANOSECONDS);
    }

    /** The broker is in no cluster any more. */
    void clear() {
        lookup = null;
    }

    private long planVersion() {
        PlacementLookup current = lookup;
        return current == null ? 0 : current.plan().version();
    }

    TopicPlacement placement(String topic) {
        PlacementLookup current = lookup;
        if (current == null) {
            return new TopicPlacement(
                    topic, TopicPlacement.Mode.AGGREGATED, TopicPlacement.DecidedBy.POLICY, List.of(self), 0, 0, 1);
        }
        var planned = current.plan().placement(topic);
        return new TopicPlacement(
                topic,
                TopicPlacement.Mode.valueOf(planned.mode().name()),
                TopicPlacement.DecidedBy.valueOf(planned.decidedBy().name()),
                current.brokersOf(topic),
                planned.subscribers(),
                planned.popularity(),
                planned.threshold());
    }

    /** The broker for one more subscriber, or empty if none takes clients. */
    Optional<Member> brokerFor(String topic) {
        PlacementLookup current = lookup;
        return current == null
                ? Optional.empty()
                : current.admit(topic, ThreadLocalRandom.current().nextLong())
                        .filter(broker ->
                                !broker.mqtt().isEmpty() || !broker.websocket().isEmpty());
    }
}
