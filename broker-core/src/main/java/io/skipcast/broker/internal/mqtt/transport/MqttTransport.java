package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.io.eventloop.Loop;
import io.skipcast.broker.internal.security.gate.Gatekeeper;
import io.skipcast.broker.internal.security.refusal.RefusalLog;
import io.skipcast.node.client.Congestion;
import io.skipcast.node.client.Gateway;
import io.skipcast.node.client.PublishWindow;
import io.skipcast.node.client.TracePage;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.stats.Stats;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerRequest;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A broker's MQTT ports and connections, spread over its event loops. Safe to use from any thread. */
public final class MqttTransport {
    private final TransportContext services;
    private final List<ConnectionLoop> loops;
    private final ListenerServers listeners;
    /** What all the loops have drawn of {@code limits.socket-buffers}. */
    final AtomicLong socketBytes = new AtomicLong();

    private volatile Consumer<Boolean> onBackedUp = backedUp -> {};
    private volatile FanOutMeter.Listener onFanOut = (topic, subscribers, nanos) -> {};

    // Confined to the node's loop.
    private Congestion congestion = Congestion.NONE;
    private int spells;
    private boolean backedUp;

    public MqttTransport(
            Loop node,
            Gateway gateway,
            Gatekeeper gatekeeper,
            QueueBudget queues,
            Stats stats,
            TransportOptions options) {
        services = new TransportContext(
                node,
                gateway,
                gatekeeper,
                queues,
                stats,
                options,
                new ConnectionLimits(options, stats),
                new RefusalLog(),
                new ClientTraces());
        // The node's loop comes last, so that it is the last to be dealt a connection.
        loops = Stream.concat(node.siblings(options.eventLoops() - 1).stream(), Stream.of(node))
                .map(loop -> new ConnectionLoop(services, loop, socketBytes, this::checkBackedUp, this::fanOutMeasured))
                .toList();
        listeners = new ListenerServers(loops, options);
        node.onOutput(this::handOver);
        loops.forEach(ConnectionLoop::start);
    }

    /** Opens a port for MQTT over TCP, and gives its number. Open the one that the broker advertises first. */
    public Future<Integer> listenTcp(Listener listener) {
        return listeners.tcp(listener);
    }

    /**
     * Opens a port for MQTT over WebSocket at {@code /mqtt}, and gives its number.
     *
     * @param allowedOrigins the origins whose pages may connect, or {@code *}. With none, pages from loopback may,
     *     and beyond loopback those from the broker's own host name.
     * @param routes makes, for each event loop, what answers all other requests
     */
    public Future<Integer> listenWebSocket(
            Listener listener,
            List<String> allowedOrigins,
            Function<WebSocketEndpoint, Handler<HttpServerRequest>> routes) {
        return listeners.webSocket(listener, allowedOrigins, routes);
    }

    /** A connection that is pushed back stops reading at its next PUBLISH. */
    public void congested(Congestion next) {
        Runnable change = () -> {
            spells += congestion == Congestion.NONE ? 1 : 0;
            congestion = next;
            pauseOrResume();
        };
        if (services.node().inThread()) {
            change.run();
        } else {
            services.node().execute(change);
        }
    }

    /**
     * The listener hears, on the node's thread, when the event loops fall behind with their deliveries and when they catch
     * up. Connections pause by themselves; other sources of messages should do the same.
     */
    public void onBackedUp(Consumer<Boolean> listener) {
        onBackedUp = listener;
    }

    /**
     * The listener hears, on the node's thread, what some of the loops' deliveries cost. The loops serve a topic's
     * subscribers side by side, so the time is divided among them.
     */
    public void onFanOut(FanOutMeter.Listener listener) {
        int parallel = Math.min(loops.size(), Runtime.getRuntime().availableProcessors());
        onFanOut = (topic, subscribers, nanos) ->
                services.node().execute(() -> listener.measured(topic, subscribers, nanos / parallel));
    }

    /** Makes every connection forget the answers that it had from its {@link Permissions}. */
    public void permissionsChanged() {
        loops.forEach(loop -> loop.loop().execute(loop::permissionsChanged));
    }

    /** New connections to the TLS ports get these certificates. */
    public Future<Void> useTls(Tls tls) {
        return listeners.useTls(tls);
    }

    /** Refuses every CONNECT from now on. The ports stay open, to say so. */
    public void stopAccepting() {
        services.limits().stopAccepting();
    }

    /** The clients that have sent CONNECT and not gone. */
    public int connections() {
        return services.limits().clients();
    }

    /** The clients with the most bytes waiting in their connections, the worst first. */
    public Future<List<SlowClient>> slowestClients(int limit) {
        List<Future<List<SlowClient>>> parts = loops.stream()
                .map(loop -> loop.loop().submit(loop::slowClients))
                .toList();
        return Future.all(parts)
                .map(all -> parts.stream()
                        .flatMap(part -> part.result().stream())
                        .sorted(Comparator.comparingLong(SlowClient::queuedBytes)
                                .reversed())
                        .limit(limit)
                        .toList());
    }

    /** See {@link io.skipcast.node.admin.AdminListener#follow}. */
    public Optional<TracePage> follow(String clientId, long from) {
        Optional<ClientTrace> trace = services.traces().follow(clientId, ConnectionLoop.uptimeMillis());
        loops.forEach(loop -> loop.loop().execute(loop::updateTraces));
        return trace.map(followed -> followed.read(from));
    }

    /** Sends what the node has already said, ends every connection, tells the node so, and closes the ports. */
    public Future<Void> close() {
        stopAccepting();
        Loop node = services.node();
        return node.run(this::handOver)
                .compose(sent -> Future.join(
                        loops.stream().map(loop -> loop.loop().run(loop::close)).toList()))
                .transform(closed -> node.run(() -> {}))
                .transform(told -> listeners.close());
    }

    private void fanOutMeasured(String topic, long subscribers, long nanos) {
        onFanOut.measured(topic, subscribers, nanos);
    }

    private void handOver() {
        for (int i = 0; i < loops.size(); i++) {
            loops.get(i).fromNode().send();
        }
        checkBackedUp();
    }

    private void checkBackedUp() {
        boolean behind = false;
        for (int i = 0; i < loops.size(); i++) {
            behind |= loops.get(i).fromNode().holdsMoreThan(ConnectionLoop.HANDOFF_BYTES);
        }
        if (behind != backedUp) {
            backedUp = behind;
            pauseOrResume();
            // As a task, because what the listener lets in must be followed by the end of a turn.
            boolean news = behind;
            services.node().execute(() -> onBackedUp.accept(news));
        }
    }

    private void pauseOrResume() {
        int spell = congestion == Congestion.NONE ? PublishWindow.CALM : spells;
        loops.forEach(loop -> loop.pushBack(spell, congestion == Congestion.FULL || backedUp));
    }
}
