package io.skipcast.broker.internal.lifecycle;

import io.micrometer.core.instrument.MeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.BrokerException;
import io.skipcast.broker.ClientStatus;
import io.skipcast.broker.ClusterStatus;
import io.skipcast.broker.History;
import io.skipcast.broker.Message;
import io.skipcast.broker.PluginContext;
import io.skipcast.broker.PluginStatus;
import io.skipcast.broker.Port;
import io.skipcast.broker.PublishSequence;
import io.skipcast.broker.Subscription;
import io.skipcast.broker.TopicPlacement;
import io.skipcast.broker.internal.concurrent.Deadline;
import io.skipcast.broker.internal.concurrent.OwnThread;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.embedded.Subscribers;
import io.skipcast.broker.plugin.Origin;
import io.skipcast.node.Node;
import io.skipcast.node.model.Topics;
import io.skipcast.node.session.ClientInfo;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The public face of the {@link BrokerComponents}. */
final class RunningBroker implements Broker {
    private static final Logger LOG = LoggerFactory.getLogger(RunningBroker.class);
    private static final Origin APPLICATION = new Origin(Origin.Kind.APPLICATION, "");

    private final Resources resources;
    private final BrokerContext context;
    final BrokerComponents parts;
    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final Thread starter = Thread.currentThread();
    private @Nullable Thread closer;

    /** Why the broker stops itself. It may come in the middle of a drain. */
    private volatile @Nullable BrokerException failure;

    private RunningBroker(BrokerContext context, @Nullable MeterRegistry registry, Resources resources) {
        this.resources = resources;
        this.context = context;
        this.parts = new BrokerComponents(context, registry, reason -> fail(new BrokerException(reason)), resources);
        resources.add(context.fatal()).start(this::fail);
    }

    static Broker start(ValidatedConfig config, @Nullable Vertx vertx, @Nullable MeterRegistry registry) {
        Resources resources = new Resources();
        RunningBroker broker = null;
        try {
            broker = new RunningBroker(BrokerContext.open(config, vertx, resources), registry, resources);
            broker.startParts();
            return broker;
        } catch (RuntimeException | Error e) {
            resources.close();
            if (broker != null) {
                broker.started.completeExceptionally(e);
            }
            throw e;
        }
    }

    private void startParts() {
        parts.start(name -> new Hosting(this, new Origin(Origin.Kind.PLUGIN, name)));
        Map<Port, Integer> ports = new EnumMap<>(Port.class);
        ports.putAll(parts.boundPorts.ports());
        ports.putAll(parts.supervisor.ports());
        LOG.info(
                "Broker {} has started on {}, with ports {}",
                name(),
                context.settings().get(Keys.BIND),
                ports);
        started.complete(null);
    }

    Inspection inspection() {
        return new Inspection(parts);
    }

    @Override
    public String name() {
        return context.name();
    }

    @Override
    public OptionalInt port(Port port) {
        Integer bound = parts.boundPorts
                .ports()
                .getOrDefault(port, parts.supervisor.ports().get(port));
        return bound == null ? OptionalInt.empty() : OptionalInt.of(bound);
    }

    @Override
    public boolean isReady() {
        return cluster().state() == ClusterStatus.State.READY;
    }

    @Override
    public void awaitReady(Duration timeout) {
        Deadline.refuseEventLoop("awaitReady()", "use onClusterChange()");
        context.board().awaitReady(timeout);
    }

    @Override
    public CompletionStage<Void> publish(Message message) {
        return parts.publisher.publish(message, APPLICATION);
    }

    @Override
    public boolean isWritable() {
        return parts.publisher.isWritable();
    }

    @Override
    public Subscription subscribe(String filter, Consumer<Message> handler) {
        Deadline.refuseEventLoop("subscribe()", "use subscribeAsync()");
        CompletableFuture<Subscription> active = parts.subscribers.subscribe(filter, handler);
        try {
            Duration limit = context.settings().get(Keys.EMBEDDING_WAIT).plus(Resources.STEP_LIMIT);
            return Deadline.after(limit).get(active, "cannot subscribe to " + filter);
        } catch (BrokerException e) {
            active.thenAccept(Subscription::close);
            throw e;
        }
    }

    @Override
    public CompletionStage<Subscription> subscribeAsync(String filter, Consumer<Message> handler) {
        return parts.subscribers.subscribe(filter, handler);
    }

    @Override
    public ClusterStatus cluster() {
        return context.board().cluster();
    }

    @Override
    public Subscription onClusterChange(Consumer<ClusterStatus> listener) {
        return context.board().watch(listener);
    }

    @Override
    public TopicPlacement placement(String topic) {
        String problem = Topics.nameProblem(topic);
        if (problem != null) {
            throw new IllegalArgumentException(problem);
        }
        return parts.placements.placement(topic);
    }

    @Override
    public List<ClientStatus> clients(String afterClientId, int limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("the limit must be at least 1, not " + limit);
        }
        return askNode("clients()", List.of(), node -> networkClients(node, afterClientId, limit));
    }

    @Override
    public boolean disconnect(String clientId) {
        return askNode("disconnect()", false, node -> node.admin().sessions().disconnectHere(clientId));
    }

    @Override
    public List<PluginStatus> plugins() {
        return context.config().plugins().status();
    }

    @Override
    public CompletionStage<Void> whenClosed() {
        return closed.copy();
    }

    @Override
    public void close() {
        Thread thread = beginClose();
        Thread caller = Thread.currentThread();
        boolean awaitedByCloser =
                context.workers().ownsCurrentThread() || caller == thread || (caller == starter && !started.isDone());
        if (!awaitedByCloser && !Context.isOnEventLoopThread()) {
            OwnThread.join(thread, () -> {});
        }
    }

    private synchronized void fail(BrokerException why) {
        if (failure == null) {
            failure = why;
        }
        parts.supervisor.abort();
        context.board().showStopped(String.valueOf(why.getMessage()));
        beginClose();
        LOG.error("Broker {} cannot go on: {}", name(), why.getMessage(), why.getCause());
    }

    /** Closing has a thread of its own, because it outlasts all the others. */
    private synchronized Thread beginClose() {
        if (closer == null) {
            Thread thread = new Thread(this::drainAndRelease, "skipcast-close");
            thread.setDaemon(false);
            thread.start();
            closer = thread;
        }
        return closer;
    }

    private void drainAndRelease() {
        if (started.handle((done, notStarted) -> notStarted != null).join()) {
            return;
        }
        try {
            if (failure == null) {
                context.fatal().guarded(parts::drain).run();
            }
            context.fatal().close();
            context.board().showStopped("it was closed");
        } finally {
            release();
        }
    }

    private void release() {
        try {
            resources.close();
            LOG.info("Broker {} has stopped", name());
        } finally {
            BrokerException why = failure;
            if (why == null) {
                closed.complete(null);
            } else {
                closed.completeExceptionally(why);
            }
        }
    }

    private <T> T askNode(String call, T withoutNode, Function<Node, T> question) {
        Deadline.refuseEventLoop(call, "call it from executeBlocking");
        if (cluster().state() == ClusterStatus.State.STOPPED) {
            return withoutNode;
        }
        return context.ask(call + " failed", () -> {
            Node node = parts.gateway.node;
            return node == null ? withoutNode : question.apply(node);
        });
    }

    private static List<ClientStatus> networkClients(Node node, String afterClientId, int limit) {
        List<ClientStatus> page = new ArrayList<>();
        String after = afterClientId;
        while (page.size() < limit) {
            List<ClientInfo> more = node.clients(after, limit - page.size());
            if (more.isEmpty()) {
                break;
            }
            after = more.get(more.size() - 1).clientId();
            more.stream()
                    .filter(client -> !Subscribers.owns(client.clientId(), client.address()))
                    .map(client -> new ClientStatus(
                            client.clientId(),
                            client.user(),
                            client.address(),
                            client.connected(),
                            client.persistent(),
                            client.subscriptions(),
                            client.queuedMessages(),
                            client.queuedBytes()))
                    .forEach(page::add);
        }
        return List.copyOf(page);
    }

    private record Hosting(RunningBroker broker, Origin origin) implements PluginContext {
        @Override
        public CompletionStage<Void> publish(Message message) {
            return broker.parts.publisher.publish(message, origin);
        }

        @Override
        public PublishSequence newSequence() {
            return broker.parts.publisher.newSequence(origin);
        }

        @Override
        public void advance(History.Position position) {
            broker.parts.publisher.advance(position);
        }

        @Override
        public CompletionStage<List<Message>> findRetained(String filter, Predicate<Message> test) {
            return broker.parts.retained.find(filter, test);
        }

        @Override
        public long clusterId() {
            return broker.context.board().node().clusterId();
        }

        @Override
        public long retainedGeneration() {
            return broker.context.board().node().retainedGeneration();
        }

        @Override
        public void fail(Throwable cause) {
            broker.context.fatal().report(cause);
        }

        @Override
        public MeterRegistry meterRegistry() {
            return broker.parts.metrics.registry();
        }
    }
}
