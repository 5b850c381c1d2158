package io.skipcast.kafka;

import static java.util.Objects.requireNonNull;

import io.skipcast.broker.Broker;
import io.skipcast.broker.PluginContext;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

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

    /** Bounds the memory of loading last values, for all of a route's partitions together. */
    private static final int MAX_LOADED_KEYS =
            (int) Math.min(1 << 22, Runtime.getRuntime().maxMemory() >> 11);

    private final MetadataUpdates metadata = new MetadataUpdates();
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final RouteAdmin admin;
    private final InRoute route;
    private final StartOffsets start;
    private final PluginContext context;
    private final long clusterId;
    private final long generation;
    private final RecordPublisher publisher;
    private final RouteMeters meters;
    private final Commits commits;
    private final GroupWatch group;
    private final ProgressProbe probe;
    private final Thread thread = Thread.currentThread();
    private final Map<TopicPartition, AssignedPartition> assigned =
            new TreeMap<>(Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition));
    private final Set<TopicPartition> paused = new HashSet<>();

    /** The partitions' windows. They take turns at being first, so that none starves while the broker has little room. */
    private final Deque<PartitionWindow> turns = new ArrayDeque<>();

    private boolean joined;

    GroupMember(
            ClientProperties clients,
            RouteAdmin admin,
            InRoute route,
            StartOffsets start,
            PluginContext context,
            RecordPublisher publisher,
            RouteMeters meters) {
        this.admin = admin;
        this.route = route;
        this.start = start;
        this.context = context;
        this.publisher = publisher;
        this.meters = meters;
        clusterId = context.clusterId();
        generation = context.retainedGeneration();
        consumer = new KafkaConsumer<>(
                clients.forConsumer(clusterId, context.broker().name(), route), metadata, new ByteArrayDeserializer());
        commits = new Commits(consumer, meters);
        group = new GroupWatch(admin, context.broker(), clusterId, meters);
        probe = new ProgressProbe(consumer, admin, route, meters);
    }

    /** Whether the broker now belongs to another cluster, or the cluster has lost last values that must be loaded again. */
    boolean isOutdated() {
        return context.clusterId() != clusterId
                || (context.retainedGeneration() != generation && route.mapper().retains());
    }

    void join() {
        start.survey(consumer, admin);
        Pattern pattern = route.pattern();
        if (pattern == null) {
            consumer.subscribe(route.topics(), this);
        } else {
            consumer.subscribe(pattern, this);
        }
    }

    /** Polls once, sends what there is room for, and pauses the partitions that have records left over. */
    void step() {
        poll();
        group.advance();
        long pauseAt = System.nanoTime() + PAUSE_AFTER_NANOS;
        advance();
        while (needsNewPause() && System.nanoTime() - pauseAt < 0) {
            LockSupport.parkNanos(GLANCE_NANOS);
            advance();
        }
        assigned.forEach((partition, each) -> {
            PartitionWindow window = each.window;
            if (window.hasWaiting() && paused.add(partition)) {
                consumer.pause(List.of(partition));
            } else if (!window.hasWaiting() && paused.remove(partition)) {
                consumer.resume(List.of(partition));
            }
        });
    }

    /** Commits what has settled, and says where the partitions stand. */
    Progress checkpoint() {
        advanceCursors(assigned.values());
        commits.commitSoon(assigned.values());
        return probe.measure(assigned.values(), paused, joined, group.strangers());
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        start.find(consumer, admin, partitions).forEach((id, from) -> {
            AssignedPartition partition = new AssignedPartition(
                    id, from, consumer, publisher, meters, generation, MAX_LOADED_KEYS / partitions.size());
            assigned.put(id, partition);
            turns.add(partition.window);
        });
        commits.commitSoon(assigned.values());
        joined = true;
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        List<AssignedPartition> released = release(partitions);
        advanceCursors(released);
        commits.commitNow(released);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        release(partitions);
    }

    /** Lets what is in flight finish, commits it and leaves the group. */
    @Override
    public void close() {
        try {
            onPartitionsRevoked(List.copyOf(assigned.keySet()));
        } finally {
            consumer.close(CloseOptions.timeout(CLOSE_TIMEOUT)
                    .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
        }
    }

    private void poll() {
        try {
            ConsumerRecords<byte[], byte[]> records = consumer.poll(paused.isEmpty() ? IDLE_POLL : PAUSED_POLL);
            Set<TopicPartition> madeAgain = restartTopicsMadeAgain();
            records.nextOffsets().forEach((id, next) -> {
                if (!madeAgain.contains(id)) {
                    requireNonNull(assigned.get(id), "an assigned partition").add(records.records(id), next.offset());
                }
            });
        } catch (OffsetOutOfRangeException e) {
            Set<TopicPartition> madeAgain = restartTopicsMadeAgain();
            e.offsetOutOfRangePartitions().forEach((id, position) -> {
                if (!madeAgain.contains(id)) {
                    requireNonNull(assigned.get(id))
                            .outOfRange(
                                    position,
                                    e instanceof LogTruncationException cut
                                            ? cut.divergentOffsets().get(id)
                                            : null);
                }
            });
        }
    }

    private Set<TopicPartition> restartTopicsMadeAgain() {
        if (!metadata.take()) {
            return Set.of();
        }
        Map<String, TopicDescription> topics = RouteAdmin.await(admin.describe(
                assigned.keySet().stream().map(TopicPartition::topic).distinct().toList()));
        Set<TopicPartition> madeAgain = new HashSet<>();
        assigned.forEach((id, partition) -> {
            TopicDescription topic = topics.get(id.topic());
            if (topic != null
                    && id.partition() < topic.partitions().size()
                    && !topic.topicId().equals(partition.topicId())) {
                start.madeAgain(id.topic(), topic.topicId());
                partition.madeAgain(topic.topicId());
                madeAgain.add(id);
            }
        });
        return madeAgain;
    }

    private void advance() {
        long now = System.nanoTime();
        Broker broker = context.broker();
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

    /** It comes before each commit, so that the partition's next reader seldom starts past what the brokers have heard of. */
    private void advanceCursors(Collection<AssignedPartition> partitions) {
        if (route.replay() != null) {
            partitions.forEach(partition -> context.advance(partition.settled()));
        }
    }

    private boolean needsNewPause() {
        return assigned.values().stream()
                .anyMatch(partition -> partition.window.hasWaiting() && !paused.contains(partition.id));
    }

    /** Forgets the partitions, once what they have in flight has finished. Unsent records are their next owner's. */
    private List<AssignedPartition> release(Collection<TopicPartition> partitions) {
        List<AssignedPartition> released = partitions.stream()
                .map(assigned::remove)
                .filter(Objects::nonNull)
                .toList();
        partitions.forEach(paused::remove);
        long deadline = System.nanoTime() + HANDOVER_NANOS;
        for (AssignedPartition partition : released) {
            PartitionWindow window = partition.window;
            turns.remove(window);
            while (!window.isQuiet() && System.nanoTime() - deadline < 0 && !thread.isInterrupted()) {
                LockSupport.parkNanos(GLANCE_NANOS);
            }
            window.settle(System.nanoTime());
        }
        return released;
    }
}
