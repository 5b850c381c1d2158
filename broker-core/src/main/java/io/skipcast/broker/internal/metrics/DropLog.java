package io.skipcast.broker.internal.metrics;

import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says in the log, now and then, how many messages a limit has cost, and which limit that was. */
public final class DropLog implements Runnable {
    public static final Duration PERIOD = Duration.ofSeconds(10);

    private static final Logger LOG = LoggerFactory.getLogger(DropLog.class);

    private final Map<String, LongSupplier> counters;
    private final Map<String, Long> logged = new HashMap<>();

    public DropLog(Stats stats) {
        counters = Map.of(
                "were not delivered, since a subscriber's queue was full (limits.client-queue)",
                () -> stats.get(Drop.CLIENT_QUEUE_FULL),
                "were not delivered, since all queues together were full (limits.broker-queues)",
                () -> stats.get(Drop.BROKER_QUEUES_FULL),
                "were refused, since they could not be stored: " + PublishOutcome.WHY_STORAGE_FULL,
                () -> stats.get(Drop.STORAGE_FULL),
                "were not retained, since the retained messages are at their limit (limits.retained)",
                () -> stats.get(Count.REFUSED_RETAINED_BYTES),
                "were sent without regard to max-rate, for lack of room (limits.client-queue, limits.broker-queues)",
                () -> stats.get(Count.MESSAGES_UNPACED),
                "had no JSON fields for where, since their payloads are over 1 MiB",
                () -> stats.get(Count.PAYLOADS_TOO_LARGE_TO_PARSE));
    }

    @Override
    public void run() {
        counters.forEach((fate, counter) -> {
            long total = counter.getAsLong();
            long before = Objects.requireNonNullElse(logged.put(fate, total), 0L);
            if (total > before) {
                LOG.warn("{} messages {}", total - before, fate);
            }
        });
    }
}
