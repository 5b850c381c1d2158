package io.skipcast.broker.internal.mqtt.transport;

import io.netty.channel.ChannelHandlerContext;
import io.skipcast.broker.internal.io.eventloop.Handoff;
import io.skipcast.broker.internal.io.eventloop.Loop;
import io.skipcast.broker.internal.mqtt.codec.PacketReader;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.node.client.Audience;
import io.skipcast.node.client.ClientHandle;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.client.NumberedRun;
import io.skipcast.node.client.PublishWindow;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.stats.Count;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One event loop's connections, and the buffers and hand-offs that they share. Confined to that loop unless noted. */
public final class ConnectionLoop implements Audience.Host {
    /** What a hand-off may hold before publishers are paused. */
    static final int HANDOFF_BYTES = 4 << 20;

    /** The weight of one delivery's work, so that a wide audience fills a hand-off as large messages do. */
    static final int DELIVERY_BYTES = 2;

    private static final int SWEEP_MILLIS = 500;
    private static final int SWEEPS_PER_TIDYING = 10;

    private final TransportContext services;
    private final Loop loop;
    private final SocketBudget socketBudget;
    private final LoopOutput output;
    private final Handoff toNode;
    private final Handoff fromNode;
    private final byte[] scratch = new byte[PacketReceiver.SCRATCH_BYTES];
    private final ReadBuffers readBuffers = new ReadBuffers();
    private final ByteBuffer tlsRecords = ByteBuffer.allocate(TlsClientSocket.RECORDS_BYTES);
    private final PacketReader reader = new PacketReader();
    private final Set<ClientConnection> connections = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<ClientConnection> throttled = new LinkedHashSet<>();
    private final List<ClientConnection> windingUp = new ArrayList<>();
    private volatile boolean paused;
    private volatile int congestionSpell = PublishWindow.CALM;
    /** A message, or the list of a run. */
    private @Nullable Object lastCharged;

    private Map<String, ClientTrace> traces = Map.of();
    private long sweepTimer = -1;
    private long sweeps;
    private long bytesReceived;
    private long messagesReceived;
    private boolean closed;

    /** All loops share {@code socketBytes}. {@code onDeliveriesDrained} runs on the node's loop. */
    ConnectionLoop(
            TransportContext services,
            Loop loop,
            AtomicLong socketBytes,
            Runnable onDeliveriesDrained,
            FanOutMeter.Listener onFanOut) {
        this.services = services;
        this.loop = loop;
        this.socketBudget = new SocketBudget(
                services.options().socketBytes(), services.options().eventLoops(), socketBytes);
        this.output = new LoopOutput(loop, socketBudget, services.stats(), new FanOutMeter(onFanOut));
        this.toNode = new Handoff(loop, services.node(), () -> loop.execute(this::sendToNode), this::resumeThrottled);
        this.fromNode = new Handoff(services.node(), loop, services.node()::wake, onDeliveriesDrained);
    }

    /** Call it once, from any thread. */
    void start() {
        loop.onOutput(this::endTurn);
        loop.execute(() -> sweepTimer = loop.context().owner().setPeriodic(SWEEP_MILLIS, id -> sweep()));
    }

    /** A clock that never jumps. */
    public static long uptimeMillis() {
        return System.nanoTime() / 1_000_000;
    }

    public TransportContext services() {
        return services;
    }

    public Loop loop() {
        return loop;
    }

    SocketBudget socketBudget() {
        return socketBudget;
    }

    LoopOutput output() {
        return output;
    }

    byte[] scratch() {
        return scratch;
    }

    ReadBuffers readBuffers() {
        return readBuffers;
    }

    ByteBuffer tlsRecords() {
        return tlsRecords;
    }

    PacketReader reader() {
        return reader;
    }

    public Handoff toNode() {
        return toNode;
    }

    /** For the node's thread. A client whose CONNECT throws is dismissed, so that it does not wait for an answer. */
    public ClientHandle connectToNode(ConnectedClient client, ConnectRequest request) {
        try {
            return services().gateway().connect(client, request);
        } catch (RuntimeException e) {
            client.dismiss(DisconnectReason.UNAVAILABLE);
            throw e;
        }
    }

    /** For the node's thread. */
    public Handoff fromNode() {
        return fromNode;
    }

    /** For the node's thread. Weighs a message once, however many clients in a row it goes to. */
    void chargeDelivery(InternalMessage message) {
        if (message != lastCharged) {
            lastCharged = message;
            fromNode.charge(message.weight());
        }
    }

    /** The same for a run. */
    void chargeDelivery(NumberedRun run) {
        if (run.messages() != lastCharged) {
            lastCharged = run.messages();
            run.messages().forEach(message -> fromNode.charge(message.weight()));
        }
        fromNode.charge((long) DELIVERY_BYTES * (run.to() - run.from()));
    }

    /** For the node's thread. */
    @Override
    public Audience.Section newSection() {
        return new AudienceSection(this);
    }

    ClientConnection open(ClientSocket socket, ChannelHandlerContext pipelineEnd) {
        ClientConnection connection = new ClientConnection(this, socket);
        connections.add(connection);
        services.stats().add(Count.CONNECTIONS_OPENED, 1);
        socket.attach(pipelineEnd, connection);
        if (closed) {
            shutDown(connection);
        }
        return connection;
    }

    void remove(ClientConnection connection) {
        connections.remove(connection);
        throttled.remove(connection);
        services.stats().add(Count.CONNECTIONS_CLOSED, 1);
    }

    /** Ends a connection after the turn in which it gives its last answer. */
    void windUp(ClientConnection connection) {
        windingUp.add(connection);
        loop.wake();
    }

    void countBytes(int bytes) {
        bytesReceived += bytes;
        loop.wake();
    }

    void countMessage() {
        messagesReceived++;
    }

    /** Whether the broker has room for a packet of this type. If not, the connection is resumed when it has. */
    boolean hasRoomFor(int type, ClientConnection connection) {
        // Other packets stop only if they alone swamp the node, so that subscribers go on while publishers wait.
        boolean full = type == PacketType.PUBLISH ? throttling() : toNode.holdsMoreThan(2L * HANDOFF_BYTES);
        if (full && throttled.add(connection)) {
            services.stats().add(Count.READS_PAUSED, 1);
        }
        return !full;
    }

    /** See {@link PublishWindow#hasRoom}. */
    int congestionSpell() {
        return congestionSpell;
    }

    /** For any thread. */
    void pushBack(int spell, boolean pause) {
        congestionSpell = spell;
        paused = pause;
        if (!pause) {
            loop.execute(this::resumeThrottled);
        }
    }

    void permissionsChanged() {
        connections.forEach(connection -> connection.ifAdmitted(AuthenticatedState::permissionsChanged));
    }

    /** Null unless an operator follows the client. */
    @Nullable
    ClientTrace traceOf(String clientId) {
        return traces.get(clientId);
    }

    /** Gives each connection its trace, or takes it away, if the followed clients have changed. */
    void updateTraces() {
        Map<String, ClientTrace> current = services.traces().current();
        if (!current.equals(traces)) {
            traces = current;
            connections.forEach(connection -> connection.sender().traceTo(traceOf(connection.clientId())));
        }
    }

    List<SlowClient> slowClients() {
        return connections.stream()
                .map(ClientConnection::asSlowClient)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Closes every connection, and tells the node. */
    void close() {
        closed = true;
        loop.context().owner().cancelTimer(sweepTimer);
        List.copyOf(connections).forEach(ConnectionLoop::shutDown);
        sendToNode();
    }

    private static void shutDown(ClientConnection connection) {
        connection.closer().close(Reason.SERVER_SHUTTING_DOWN, "the broker is shutting down");
    }

    /** Whether publishers must wait. */
    public boolean throttling() {
        return paused || toNode.holdsMoreThan(HANDOFF_BYTES);
    }

    /** Those that waited longest go first, and one that stalls again goes last. */
    private void resumeThrottled() {
        for (ClientConnection connection : List.copyOf(throttled)) {
            if (toNode.holdsMoreThan(HANDOFF_BYTES)) {
                return;
            }
            throttled.remove(connection);
            connection.resume();
        }
    }

    private void sendToNode() {
        toNode.sendInSlices();
    }

    private void endTurn() {
        output.flush();
        if (!windingUp.isEmpty()) {
            windingUp.removeIf(ClientConnection::leaveIfAnswered);
            output.flush();
        }
        if (bytesReceived + messagesReceived > 0) {
            services.stats().add(Count.BYTES_RECEIVED, bytesReceived);
            services.stats().add(Count.MESSAGES_RECEIVED, messagesReceived);
            bytesReceived = 0;
            messagesReceived = 0;
        }
    }

    private void sweep() {
        long uptimeMillis = uptimeMillis();
        long nowMillis = System.currentTimeMillis();
        services.traces().expire(uptimeMillis);
        updateTraces();
        socketBudget.updateAll();
        boolean tidy = ++sweeps % SWEEPS_PER_TIDYING == 0;
        for (ClientConnection connection : connections.toArray(ClientConnection[]::new)) {
            connection.checkDeadlines(uptimeMillis, nowMillis);
            connection.reportQueue();
            if (tidy) {
                connection.ifAdmitted(admitted -> admitted.dropExpired(nowMillis));
            }
        }
        if (tidy) {
            output.trim();
            services.refusals().reportOmitted();
        }
    }
}
