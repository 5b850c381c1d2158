package io.skipcast.broker.internal.lifecycle;

import io.skipcast.broker.Broker;
import io.skipcast.broker.BrokerException;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.io.eventloop.Loop;
import io.skipcast.broker.internal.mqtt.transport.SlowClient;
import io.skipcast.node.Node;
import io.skipcast.node.admin.Admin;
import io.skipcast.node.admin.ClusterEvent;
import io.skipcast.node.coordinator.Inspector;
import io.skipcast.node.coordinator.Overview;
import io.skipcast.node.coordinator.TopicDetail;
import io.skipcast.node.model.Topics;
import io.skipcast.node.session.ClientInfo;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A look inside a running broker and its cluster, for the command line and the console. No call blocks. An answer comes
 * on an event loop, or fails with a {@link BrokerException} if the broker is stopping or rejoining.
 */
public final class Inspection {
    private static final Duration LIMIT = Duration.ofSeconds(15);

    private final BrokerComponents parts;

    Inspection(BrokerComponents parts) {
        this.parts = parts;
    }

    /** @param broker one that {@link Broker#builder()} or {@link BrokerBuilder} started */
    public static Inspection of(Broker broker) {
        return ((RunningBroker) broker).inspection();
    }

    /** Stops the broker for an Error on a thread that is not its own, in a process that is. */
    public void fail(Thread thread, Error error) {
        parts.context.fatal().uncaughtException(thread, error);
    }

    /** What this broker has seen of its cluster, oldest first. It has them even while it rejoins. */
    public List<ClusterEvent> events() {
        return parts.context.board().events().events();
    }

    public CompletionStage<Overview> overview() {
        return ask(Inspector::overview);
    }

    /** @throws IllegalArgumentException if no client could publish to this topic */
    public CompletionStage<TopicDetail> topic(String topic) {
        Settings settings = parts.context.settings();
        String problem = Topics.nameProblem(topic);
        if (problem != null) {
            throw new IllegalArgumentException(problem);
        } else if (topic.getBytes(StandardCharsets.UTF_8).length > settings.get(Keys.TOPIC_LENGTH)
                || topic.chars().filter(c -> c == '/').count() >= settings.get(Keys.TOPIC_LEVELS)) {
            throw new IllegalArgumentException(
                    "the topic is over " + Keys.TOPIC_LENGTH.key() + " or " + Keys.TOPIC_LEVELS.key());
        }
        return ask((inspector, done) -> inspector.topic(topic, done));
    }

    /** Makes a request of the whole cluster, on the node's thread. One that is not answered in time may still take effect. */
    public <T> CompletionStage<T> admin(BiConsumer<Admin, Consumer<T>> request) {
        return admin(LIMIT, request);
    }

    public <T> CompletionStage<T> admin(Duration limit, BiConsumer<Admin, Consumer<T>> request) {
        return answer(limit, (node, done) -> node.run(() -> request.accept(node.admin(), done)));
    }

    /** This broker's clients with the most bytes waiting for them, in their connections or their stored sessions. */
    public CompletionStage<List<SlowClient>> slowestClients(int limit) {
        CompletionStage<List<SlowClient>> stored = this.<List<ClientInfo>>admin(
                        (admin, done) -> admin.sessions().backedUp(limit, done))
                .thenApply(clients -> clients.stream()
                        .map(client -> new SlowClient(
                                client.clientId(), client.address(), client.queuedMessages(), client.queuedBytes()))
                        .toList());
        return stored.thenCompose(inSessions -> parts.transport
                .slowestClients(limit)
                .toCompletionStage()
                .thenApply(inConnections -> worst(Stream.concat(inSessions.stream(), inConnections.stream()), limit)));
    }

    private static List<SlowClient> worst(Stream<SlowClient> clients, int limit) {
        Set<String> listed = new HashSet<>();
        return clients.sorted(Comparator.comparingLong(SlowClient::queuedBytes).reversed())
                .filter(client -> listed.add(client.clientId()))
                .limit(limit)
                .toList();
    }

    private <T> CompletableFuture<T> ask(BiConsumer<Inspector, Consumer<T>> question) {
        return answer(LIMIT, (node, done) -> question.accept(node.inspector(), done));
    }

    private <T> CompletableFuture<T> answer(Duration limit, BiConsumer<Node, Consumer<T>> question) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        Loop nodeLoop = parts.context.nodeLoop();
        nodeLoop.execute(() -> {
            Node node = parts.gateway.node;
            if (node == null) {
                answer.completeExceptionally(new IllegalStateException("there is no node"));
            } else {
                // As a task, so that the caller's code never runs inside the node.
                question.accept(node, value -> nodeLoop.execute(() -> answer.complete(value)));
            }
        });
        return answer.orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS).exceptionally(failure -> {
            throw new BrokerException(
                    "broker " + parts.context.name() + " is stopping, or waits for its cluster; see 'skipcast status'",
                    failure);
        });
    }
}
