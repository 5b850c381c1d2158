package io.skipcast.kafka;

import io.skipcast.broker.BrokerException;
import io.skipcast.kafka.Progress.State;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Measures one consumer's lag, and finds out why it stands still: the consumer itself waits and retries in silence. */
final class ProgressProbe {
    private static final Duration SILENCE = Duration.ofSeconds(10);
    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final long TOPICS_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** Since when a partition has been at one offset, with more to read. */
    private record Standstill(long offset, long sinceNanos) {}

    private final RouteAdmin admin;
    private final InRoute route;
    private final RouteMeters meters;
    private final Metric responses;
    private final Map<TopicPartition, Standstill> standstills = new HashMap<>();
    private final KafkaConsumer<?, ?> consumer;
    private volatile Map<TopicPartition, Long> ends = Map.of();
    private volatile String missingTopics = "";
    private CompletableFuture<?> askingEnds = CompletableFuture.completedFuture(null);
    private CompletableFuture<?> askingTopics = CompletableFuture.completedFuture(null);
    private long topicsAskedAtNanos = System.nanoTime() - TOPICS_PERIOD_NANOS;
    private Object responsesSeen;
    private long heardAtNanos = System.nanoTime();
    private boolean silent;

    ProgressProbe(KafkaConsumer<?, ?> consumer, RouteAdmin admin, InRoute route, RouteMeters meters) {
        this.consumer = consumer;
        this.admin = admin;
        this.route = route;
        this.meters = meters;
        responses = consumer.metrics().values().stream()
                .filter(metric -> metric.metricName().group().equals("consumer-metrics"))
                .filter(metric -> metric.metricName().name().equals("response-total"))
                .findFirst()
                .orElseThrow();
        responsesSeen = responses.metricValue();
    }

    /** {@code strangers} is what the {@link GroupWatch} says. */
    Progress measure(
            Collection<AssignedPartition> assigned, Set<TopicPartition> paused, boolean joined, String strangers) {
        listen();
        List<TopicPartition> ids =
                assigned.stream().map(partition -> partition.id).toList();
        standstills.keySet().retainAll(ids);
        List<Progress.Partition> partitions = assigned.stream()
                .map(partition -> measure(partition, paused.contains(partition.id)))
                .toList();
        ask(ids);
        if (silent) {
            return new Progress(State.CONNECTING, "Kafka does not answer", partitions);
        }
        if (!missingTopics.isEmpty()) {
            return new Progress(State.NO_TOPIC, missingTopics, partitions);
        }
        if (!joined) {
            return new Progress(State.CONNECTING, "it is joining its group", partitions);
        }
        if (!strangers.isEmpty()) {
            return new Progress(State.SHARED_GROUP, strangers, partitions);
        }
        return assigned.stream()
                .flatMap(partition -> whyStill(partition, partitions).stream())
                .max(Comparator.comparing(Progress::state))
                .orElse(new Progress(State.RUNNING, "", partitions));
    }

    private Progress.Partition measure(AssignedPartition partition, boolean paused) {
        long offset = partition.window.settledOffset();
        long lag = Math.max(ends.getOrDefault(partition.id, 0L), partition.window.polledOffset()) - offset;
        standstills.compute(
                partition.id,
                (id, before) -> lag == 0
                        ? null
                        : before != null && before.offset == offset
                                ? before
                                : new Standstill(offset, System.nanoTime()));
        return new Progress.Partition(partition.id, offset, lag, partition.window.inFlightBytes(), paused);
    }

    private Optional<Progress> whyStill(AssignedPartition partition, List<Progress.Partition> all) {
        PartitionWindow window = partition.window;
        Standstill still = standstills.get(partition.id);
        String where = partition.id + " waits at offset " + window.settledOffset();
        if (window.isFailing()) {
            return Optional.of(new Progress(State.BLOCKED, where + ": " + meters.lastError(), all));
        }
        boolean stuck = still != null && System.nanoTime() - still.sinceNanos >= STUCK_NANOS;
        if (stuck && window.settledOffset() != window.polledOffset()) {
            return Optional.of(new Progress(
                    State.BLOCKED, where + " for the cluster or the dead-letter topic to take its records", all));
        }
        if (partition.isLoading()) {
            return Optional.of(new Progress(State.LOADING, "it is loading the last values of " + partition.id, all));
        }
        if (!stuck) {
            return Optional.empty();
        }
        // The consumer's own idea of the end stops at the first open transaction.
        return Optional.of(
                consumer.currentLag(partition.id).orElse(-1) == 0
                        ? new Progress(State.OPEN_TRANSACTION, where + " for a producer to end its transaction", all)
                        : new Progress(State.BLOCKED, where + ", as Kafka does not give its records", all));
    }

    /** The answers serve the next measurement. One that fails leaves the last. */
    private void ask(List<TopicPartition> partitions) {
        if (askingEnds.isDone()) {
            askingEnds = admin.ends(partitions).thenAccept(found -> ends = found);
        }
        boolean inDoubt = route.pattern() == null || partitions.isEmpty() || !missingTopics.isEmpty();
        if (askingTopics.isDone() && inDoubt && System.nanoTime() - topicsAskedAtNanos >= TOPICS_PERIOD_NANOS) {
            topicsAskedAtNanos = System.nanoTime();
            askingTopics = admin.topics().thenAccept(found -> noteTopics(found.keySet()));
        }
    }

    private void noteTopics(Set<String> found) {
        List<String> missing =
                route.topics().stream().filter(topic -> !found.contains(topic)).toList();
        String cause = !missing.isEmpty()
                ? "Kafka has no topic " + String.join(", ", missing)
                : found.isEmpty() ? "no topic matches " + route.pattern() : "";
        if (!missing.isEmpty() && !cause.equals(missingTopics)) {
            meters.error(RouteError.CONSUME, new BrokerException(cause));
        }
        missingTopics = cause;
    }

    private void listen() {
        Object count = responses.metricValue();
        long now = System.nanoTime();
        if (!count.equals(responsesSeen)) {
            responsesSeen = count;
            heardAtNanos = now;
            silent = false;
        } else if (!silent && now - heardAtNanos > SILENCE.toNanos()) {
            silent = true;
            meters.error(
                    RouteError.CONSUME,
                    new TimeoutException("Kafka has not answered for " + SILENCE.toSeconds() + " s"));
        }
    }
}
