package io.skipcast.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Where newly assigned partitions begin. The first member of a group commits the route's start for every partition that
 * exists. From then on, a partition with no committed offset is one that came later, and all of it is news.
 */
final class StartOffsets {
    private static final long CLOCK_SKEW_MILLIS = 60_000;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** {@code loadsLastValues} if the route keeps the last values of this partition's topic. */
    record Start(long offset, CommitNote note, boolean loadsLastValues) {}

    private final InRoute route;
    private final RouteMeters meters;

    /** Kafka's own "latest" is the moment of the assignment, which loses what is written while Kafka is out of reach. */
    private final long startedAtMillis = System.currentTimeMillis();

    private final Map<String, Uuid> topicIds = new HashMap<>();
    private @Nullable Map<TopicPartition, OffsetAndMetadata> first;
    private int surveys;

    StartOffsets(InRoute route, RouteMeters meters) {
        this.route = route;
        this.meters = meters;
    }

    /** Notes what exists when Kafka is first reached. Call it before joining. */
    void survey(KafkaConsumer<?, ?> consumer, RouteAdmin admin) {
        if (first != null) {
            return;
        }
        // If Kafka answers at once, its end is the start, and a record from the future need not be believed.
        boolean atOnce = surveys++ == 0 && System.currentTimeMillis() - startedAtMillis < CLOCK_SKEW_MILLIS;
        long latestMillis = atOnce ? latestCredibleMillis() : Long.MAX_VALUE;
        Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>();
        for (TopicDescription topic : RouteAdmin.await(admin.topics()).values()) {
            Set<TopicPartition> partitions = topic.partitions().stream()
                    .map(partition -> new TopicPartition(topic.name(), partition.partition()))
                    .collect(Collectors.toSet());
            Duration lookBack = route.lookBack();
            Map<TopicPartition, Long> offsets = lookBack != null
                    ? atTime(
                            consumer,
                            partitions,
                            startedAtMillis - lookBack.toMillis(),
                            lookBack.isZero() ? latestMillis : Long.MAX_VALUE)
                    : loadsLastValues(admin, topic.name())
                            ? atTime(consumer, partitions, startedAtMillis, latestMillis)
                            : consumer.beginningOffsets(partitions, TIMEOUT);
            offsets.forEach((partition, offset) ->
                    starts.put(partition, freshNote(topic.topicId()).at(offset)));
            topicIds.put(topic.name(), topic.topicId());
        }
        first = starts;
    }

    Map<TopicPartition, Start> find(
            KafkaConsumer<?, ?> consumer, RouteAdmin admin, Collection<TopicPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>(RouteAdmin.await(admin.commits()));
        commits.values().removeIf(Objects::isNull);
        if (commits.values().stream()
                .flatMap(commit -> CommitNote.of(commit).stream())
                .noneMatch(note -> note.source() == route.source())) {
            Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>(requireNonNull(first));
            starts.keySet().removeAll(commits.keySet());
            starts.keySet().retainAll(existing(admin));
            consumer.commitSync(starts, TIMEOUT);
            commits.putAll(starts);
        }
        Map<TopicPartition, Start> starts = new HashMap<>();
        Map<TopicPartition, Long> beginnings = consumer.beginningOffsets(partitions, TIMEOUT);
        for (TopicDescription topic : RouteAdmin.await(admin.describe(partitions.stream()
                        .map(TopicPartition::topic)
                        .distinct()
                        .toList()))
                .values()) {
            boolean loads = loadsLastValues(admin, topic.name());
            Uuid known = topicIds.put(topic.name(), topic.topicId());
            for (TopicPartition partition : partitions) {
                if (partition.topic().equals(topic.name())) {
                    OffsetAndMetadata commit = commits.get(partition);
                    CommitNote note = commit == null
                            ? freshNote(known == null ? topic.topicId() : known)
                            : CommitNote.of(commit).orElse(freshNote(topic.topicId()));
                    boolean madeAgain = !note.topicId().equals(topic.topicId());
                    if (madeAgain) {
                        meters.discontinuity(Discontinuity.TOPIC_RECREATED, partition, 0);
                    }
                    starts.put(
                            partition,
                            commit == null || madeAgain
                                    ? new Start(
                                            requireNonNull(beginnings.get(partition)),
                                            freshNote(topic.topicId()),
                                            loads)
                                    : new Start(
                                            commit.offset(),
                                            new CommitNote(
                                                    route.source(),
                                                    note.topicId(),
                                                    note.newestMillis(),
                                                    note.retainedGeneration()),
                                            loads));
                }
            }
        }
        if (starts.size() < partitions.size()) {
            throw new UnknownTopicOrPartitionException("a topic was deleted as it was assigned");
        }
        return starts;
    }

    void madeAgain(String topic, Uuid id) {
        topicIds.put(topic, id);
    }

    /** A later timestamp says nothing about when its record was written. */
    static long latestCredibleMillis() {
        return System.currentTimeMillis() + CLOCK_SKEW_MILLIS;
    }

    /** The first record stamped at or after a time. The end, if there is none or it is stamped after {@code latestMillis}. */
    static Map<TopicPartition, Long> atTime(
            KafkaConsumer<?, ?> consumer, Set<TopicPartition> partitions, long millis, long latestMillis) {
        // The ends come first, so that a record written between the two requests is not passed.
        Map<TopicPartition, Long> offsets = new HashMap<>(consumer.endOffsets(partitions, TIMEOUT));
        Map<TopicPartition, Long> times = new HashMap<>();
        partitions.forEach(partition -> times.put(partition, Math.max(0, millis)));
        consumer.offsetsForTimes(times, TIMEOUT).forEach((partition, found) -> {
            if (found != null && found.timestamp() <= latestMillis) {
                offsets.merge(partition, found.offset(), Math::min);
            }
        });
        return offsets;
    }

    /** Kafka refuses a whole commit that names a topic which has been deleted. */
    private Set<TopicPartition> existing(RouteAdmin admin) {
        Set<String> topics = RouteAdmin.await(admin.topics()).keySet();
        return requireNonNull(first).keySet().stream()
                .filter(partition -> topics.contains(partition.topic()))
                .collect(Collectors.toSet());
    }

    private boolean loadsLastValues(RouteAdmin admin, String topic) {
        return route.mapper().retains()
                && route.loadLastValues().orElseGet(() -> RouteAdmin.await(admin.isCompacted(topic)));
    }

    private CommitNote freshNote(Uuid topicId) {
        return new CommitNote(route.source(), topicId, startedAtMillis - 1, 0);
    }
}
