package io.skipcast.kafka;

import static java.util.Objects.requireNonNull;

import io.skipcast.broker.Broker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** One consumer's time in an in route's group. It is confined to the route's thread. */
final class GroupMember implements ConsumerRebalanceListener, AutoCloseable {
    private static final Duration IDLE_POLL = Duration.ofMillis(100);
    private static final Duration PAUSED_POLL = Duration.ofMillis(10);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);
    private static final long GLANCE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** A pause costs a partition its place in the next fetch, so a short wait for room is not worth one. */
    private static final long PAUSE_AFTER_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** How long a partition's next owner is kept waiting, so that its records do not overtake those sent from here. */
    private static final long HANDOVER_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final InRoute route;
    private final StartOffsets start;
    private final Broker broker;
    private final Courier courier;
    private final RouteMeters meters;
    private final Commits commits;
    private final ProgressProbe probe;
    private final Thread thread = Thread.currentThread();
    private final Map<TopicPartition, PartitionWindow> windows =
            new TreeMap<>(Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition));
    private final Set<TopicPartition> paused = new HashSet<>();

    /** The windows again. They take turns at being first, so that none starves while the broker has little room. */
    private final Deque<PartitionWindow> turns = new ArrayDeque<>();

    private boolean joined;

    GroupMember(
            KafkaConsumer<byte[], byte[]> consumer,
            InRoute route,
            StartOffsets start,
            Broker broker,
            Courier courier,
            RouteMeters meters) {
        this.consumer = consumer;
        this.route = route;
        this.start = start;
        this.broker = broker;
        this.courier = courier;
        this.meters = meters;
        this.commits = new Commits(consumer, meters);
        this.probe = new ProgressProbe(consumer, meters);
    }

    void join() {
        Pattern pattern = route.pattern();
        if (pattern == null) {
            consumer.subscribe(route.topics(), this);
        } else {
            consumer.subscribe(pattern, this);
        }
    }

    /** Polls once, sends what there is room for, and pauses the partitions that have records left over. */
    void step() {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(paused.isEmpty() ? IDLE_POLL : PAUSED_POLL);
        records.nextOffsets()
                .forEach((partition, next) -> requireNonNull(windows.get(partition), "a window")
                        .add(records.records(partition), next.offset()));
        long pauseAt = System.nanoTime() + PAUSE_AFTER_NANOS;
        advance();
        while (needsNewPause() && System.nanoTime() - pauseAt < 0) {
            LockSupport.parkNanos(GLANCE_NANOS);
            advance();
        }
        windows.forEach((partition, window) -> {
            if (window.hasWaiting() && paused.add(partition)) {
                consumer.pause(List.of(partition));
            } else if (!window.hasWaiting() && paused.remove(partition)) {
                consumer.resume(List.of(partition));
            }
        });
    }

    /** Commits what has settled, and says where the partitions stand. */
    Progress checkpoint() {
        commits.commitSoon(windows);
        return probe.measure(windows, paused, joined);
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        start.find(consumer, Set.copyOf(partitions)).forEach((partition, offset) -> {
            consumer.seek(partition, offset);
            PartitionWindow window = new PartitionWindow(offset, courier::deliver, meters::count);
            windows.put(partition, window);
            turns.add(window);
        });
        // The starts too are committed, or an owner that started later would begin further on.
        commits.commitSoon(windows);
        joined = true;
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        commits.commitNow(release(partitions));
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        release(partitions);
    }

    /** Lets what is in flight finish, commits it and leaves the group. */
    @Override
    public void close() {
        try {
            onPartitionsRevoked(List.copyOf(windows.keySet()));
        } finally {
            consumer.close(CloseOptions.timeout(CLOSE_TIMEOUT));
        }
    }

    private void advance() {
        long now = System.nanoTime();
        BooleanSupplier hasRoom = broker.isReady() ? broker::isWritable : () -> false;
        for (PartitionWindow window : turns) {
            window.settle(now);
            // Each has its own share, so one that is stuck does not hold up the rest.
            CompletableFuture<?> last = window.send(route.windowBytes() / turns.size(), hasRoom, now);
            if (last != null && window.hasWaiting()) {
                last.whenComplete((outcome, failure) -> LockSupport.unpark(thread));
            }
        }
        if (!turns.isEmpty()) {
            turns.add(turns.remove());
        }
    }

    private boolean needsNewPause() {
        return windows.entrySet().stream()
                .anyMatch(entry -> entry.getValue().hasWaiting() && !paused.contains(entry.getKey()));
    }

    /** Forgets the partitions, once what they have in flight has finished. Unsent records are their next owner's. */
    private Map<TopicPartition, PartitionWindow> release(Collection<TopicPartition> partitions) {
        Map<TopicPartition, PartitionWindow> released = new HashMap<>(windows);
        released.keySet().retainAll(partitions);
        windows.keySet().removeAll(released.keySet());
        paused.removeAll(released.keySet());
        turns.removeAll(released.values());
        long deadline = System.nanoTime() + HANDOVER_NANOS;
        for (PartitionWindow window : released.values()) {
            while (!window.isQuiet() && System.nanoTime() - deadline < 0 && !thread.isInterrupted()) {
                LockSupport.parkNanos(GLANCE_NANOS);
            }
            window.settle(System.nanoTime());
        }
        return released;
    }
}
