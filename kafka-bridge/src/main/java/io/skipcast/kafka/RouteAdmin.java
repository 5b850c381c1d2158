package io.skipcast.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What an in route asks Kafka beside its records. Each future completes on the admin client's thread, within its timeout. */
final class RouteAdmin implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaBridge.class);

    private final Admin admin;
    private final InRoute route;

    RouteAdmin(Map<String, Object> properties, InRoute route) {
        admin = Admin.create(properties);
        this.route = route;
    }

    /** Waits for an answer, and throws Kafka's own exception if there is none. */
    static <T> T await(CompletableFuture<T> answer) {
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : e;
        }
    }

    /** The route's topics that exist. */
    CompletableFuture<Map<String, TopicDescription>> topics() {
        return route.pattern() == null
                ? describe(route.topics())
                : plain(admin.listTopics().names())
                        .thenCompose(names ->
                                describe(names.stream().filter(route::reads).toList()));
    }

    /** Leaves out the topics that do not exist. */
    CompletableFuture<Map<String, TopicDescription>> describe(Collection<String> topics) {
        Map<String, TopicDescription> found = new ConcurrentHashMap<>();
        return CompletableFuture.allOf(admin.describeTopics(topics).topicNameValues().values().stream()
                        .map(answer -> plain(answer)
                                .thenAccept(topic -> found.put(topic.name(), topic))
                                .exceptionallyCompose(
                                        failure -> failure.getCause() instanceof UnknownTopicOrPartitionException
                                                ? CompletableFuture.completedFuture(null)
                                                : CompletableFuture.failedFuture(failure)))
                        .toArray(CompletableFuture<?>[]::new))
                .thenApply(all -> found);
    }

    /** A topic whose settings this user may not read is taken to be compacted. */
    CompletableFuture<Boolean> isCompacted(String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return plain(admin.describeConfigs(List.of(resource)).all())
                .thenApply(all -> requireNonNull(all.get(resource))
                        .get(TopicConfig.CLEANUP_POLICY_CONFIG)
                        .value()
                        .contains(TopicConfig.CLEANUP_POLICY_COMPACT))
                .exceptionallyCompose(failure -> {
                    if (!(failure.getCause() instanceof AuthorizationException)) {
                        return CompletableFuture.failedFuture(failure);
                    }
                    LOG.info(
                            "Kafka in route {} may not read the settings of {}, so it loads the last values in any case",
                            route.name(),
                            topic);
                    return CompletableFuture.completedFuture(true);
                });
    }

    CompletableFuture<Map<TopicPartition, OffsetAndMetadata>> commits() {
        return plain(admin.listConsumerGroupOffsets(route.group()).partitionsToOffsetAndMetadata());
    }

    /** Unlike the consumer's, these go past an open transaction. */
    CompletableFuture<Map<TopicPartition, Long>> ends(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    }

    /** As the consumer would find them. A time that no record has reached gives -1. */
    CompletableFuture<Map<TopicPartition, Long>> committedOffsets(
            Collection<TopicPartition> partitions, OffsetSpec spec) {
        return offsets(partitions, spec, IsolationLevel.READ_COMMITTED);
    }

    private CompletableFuture<Map<TopicPartition, Long>> offsets(
            Collection<TopicPartition> partitions, OffsetSpec spec, IsolationLevel isolation) {
        return plain(admin.listOffsets(
                                partitions.stream()
                                        .collect(Collectors.toMap(partition -> partition, partition -> spec)),
                                new ListOffsetsOptions(isolation))
                        .all())
                .thenApply(all -> all.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, end -> end.getValue().offset())));
    }

    CompletableFuture<ConsumerGroupDescription> group() {
        return plain(admin.describeConsumerGroups(List.of(route.group())).all())
                .thenApply(all -> requireNonNull(all.get(route.group())));
    }

    CompletableFuture<Void> removeMembers(List<String> instanceIds) {
        return plain(admin.removeMembersFromConsumerGroup(
                        route.group(),
                        new RemoveMembersFromConsumerGroupOptions(
                                instanceIds.stream().map(MemberToRemove::new).toList()))
                .all());
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private static <T> CompletableFuture<T> plain(KafkaFuture<T> answer) {
        return answer.toCompletionStage().toCompletableFuture().thenApply(value -> value);
    }
}
