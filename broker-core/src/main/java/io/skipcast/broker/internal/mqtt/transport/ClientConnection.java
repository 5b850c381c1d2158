package io.skipcast.broker.internal.mqtt.transport;

import io.netty.buffer.ByteBuf;
import io.skipcast.broker.internal.mqtt.codec.Connect;
import io.skipcast.broker.internal.mqtt.codec.PacketEncoder;
import io.skipcast.broker.internal.mqtt.codec.PacketHandler;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.internal.mqtt.codec.Violation;
import io.skipcast.broker.internal.security.gate.Admission;
import io.skipcast.broker.internal.security.gate.ConnectAttempt;
import io.skipcast.node.client.TracePage;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Denial;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's connection, from its first byte to its end. Confined to its event loop. */
final class ClientConnection implements PacketHandler {
    private static final Logger LOG = LoggerFactory.getLogger(ClientConnection.class);

    /** A connection only moves down this list, and may close from any state. */
    private enum State {
        AWAITING_CONNECT,
        AUTHENTICATING,
        AWAITING_SESSION,
        OPEN,
        CLOSED
    }

    private final ConnectionLoop loop;
    private final ClientSocket socket;
    private final PacketSender sender;
    private final PacketReceiver receiver;

    private final long openedMillis = ConnectionLoop.uptimeMillis();
    private State state = State.AWAITING_CONNECT;
    private @Nullable ClientStream stream;
    private @Nullable ConnectNegotiation negotiation;
    private @Nullable AuthenticatedState admitted;
    private @Nullable ConnectionCloser closer;
    private @Nullable String clientId;
    private @Nullable String user;
    private long lastHeardMillis = openedMillis;
    private int keepAliveSeconds;
    private long expirySeconds;
    private boolean sessionMayOutlive;
    private boolean wantsReasonStrings;
    private boolean awaitingHook;
    private boolean peerGone;
    private @Nullable Runnable farewell;

    ClientConnection(ConnectionLoop loop, ClientSocket socket) {
        this.loop = loop;
        this.socket = socket;
        this.sender = new PacketSender(this, loop.output(), socket);
        this.receiver = new PacketReceiver(this, loop, socket);
    }

    /** Has it answer an HTTP request with a stream, in place of speaking MQTT. */
    void serve(ClientStream served, Connect credentials) {
        stream = served;
        guarded(() -> connect(credentials));
    }

    @Nullable
    ClientStream stream() {
        return stream;
    }

    @Nullable
    StreamFormat streamFormat() {
        return stream == null ? null : stream.format();
    }

    /** Whether it has a place within {@code limits.connections}. */
    boolean isCounted() {
        return state != State.AWAITING_CONNECT;
    }

    TransportContext services() {
        return loop.services();
    }

    PacketSender sender() {
        return sender;
    }

    SocketBudget socketBudget() {
        return loop.socketBudget();
    }

    ConnectionCloser closer() {
        if (closer == null) {
            closer = new ConnectionCloser(this, socket);
        }
        return closer;
    }

    NodeHandoff node() {
        return admitted().node();
    }

    Version version() {
        return receiver.version();
    }

    boolean connectSeen() {
        return receiver.connectSeen();
    }

    boolean authenticated() {
        return admitted != null;
    }

    boolean wantsReasonStrings() {
        return wantsReasonStrings;
    }

    boolean isOpen() {
        return state == State.OPEN;
    }

    boolean closed() {
        return state == State.CLOSED;
    }

    /** Empty until CONNECT has come. */
    String clientId() {
        return Objects.requireNonNullElse(clientId, "");
    }

    void logRefusal(String action, String cause) {
        ifFollowed(trace -> trace.add(TracePage.Kind.REFUSED, action + ": " + cause));
        services().refusals().refused(action, clientId, user, ConnectNegotiation.describe(socket.address()), cause);
    }

    /**
     * Reports what ends this connection. An Error ends the broker too, unless a buffer outside the heap was refused:
     * that leaves nothing else half done, and strangers can bring it about.
     */
    void reportFailure(Throwable failure) {
        boolean noBuffer = failure instanceof OutOfMemoryError
                && String.valueOf(failure.getMessage()).toLowerCase(Locale.ROOT).contains("direct");
        if (failure instanceof Error && !noBuffer) {
            loop.loop().fatalErrors().report(failure);
        } else {
            LOG.error("The connection of {} failed", socket.address(), failure);
        }
    }

    /** Any bytes keep a connection alive, also those of a TLS record or a WebSocket frame that is not whole yet. */
    void heard() {
        lastHeardMillis = ConnectionLoop.uptimeMillis();
    }

    void received(ByteBuf bytes) {
        heard();
        loop.countBytes(bytes.readableBytes());
        try {
            if (stream == null) {
                receiver.received(bytes);
                reportPubacks();
            }
        } catch (RuntimeException e) {
            closer().failed(e);
        }
    }

    /** Whether a packet of this type can be handled now. If not, {@link #resume} follows when it may be. */
    boolean readyFor(int type) {
        if (state != State.OPEN) {
            return state == State.AWAITING_CONNECT;
        }
        return farewell == null && !awaitingHook && admitted().hasRoomFor(type) && loop.hasRoomFor(type, this);
    }

    void resume() {
        if (receiver.stalled()) {
            // The client's silence was the broker's doing.
            lastHeardMillis = ConnectionLoop.uptimeMillis();
            guarded(receiver::resume);
            reportPubacks();
            if (peerGone) {
                peerClosed();
            }
        }
    }

    void resumeLater() {
        later(this::resume);
    }

    /** Runs the task on the connection's loop, unless the connection has closed by then. For any thread. */
    void later(Runnable task) {
        loop.loop().execute(() -> guarded(task));
    }

    /** Holds back the client's later packets until a hook has answered. One that fails answers {@code onFailure}. */
    <T> void await(CompletionStage<T> stage, T onFailure, Consumer<T> then) {
        // The stages of completedStage() are futures too, but only a copy of one may be asked.
        CompletableFuture<T> ready = stage instanceof CompletableFuture ? stage.toCompletableFuture() : null;
        if (ready != null && ready.isDone() && !ready.isCompletedExceptionally()) {
            then.accept(Objects.requireNonNullElse(ready.join(), onFailure));
            return;
        }
        awaitingHook = true;
        stage.whenComplete((answer, failure) -> later(() -> {
            if (failure != null) {
                LOG.warn("A check of {} failed, which counts as a refusal", socket.address(), failure);
            }
            awaitingHook = false;
            then.accept(Objects.requireNonNullElse(answer, onFailure));
            resume();
        }));
    }

    /** Tells a hook of an event. Its failure is not the client's concern. */
    void tell(Runnable event) {
        try {
            event.run();
        } catch (RuntimeException e) {
            LOG.warn("A listener to the events of {} failed", socket.address(), e);
        }
    }

    void ifOpen(Consumer<AuthenticatedState> action) {
        if (state == State.OPEN) {
            ifAdmitted(action);
        }
    }

    void ifAdmitted(Consumer<AuthenticatedState> action) {
        if (admitted != null) {
            guarded(() -> action.accept(admitted()));
        }
    }

    @Override
    public void connect(Connect packet) {
        sender.limitPacketBytes(packet.maxPacketBytes());
        clientId = packet.clientId();
        user = packet.user();
        sender.traceTo(loop.traceOf(packet.clientId()));
        ifFollowed(trace -> trace.connect(packet, ConnectNegotiation.describe(socket.address())));
        ConnectNegotiation terms =
                new ConnectNegotiation(packet, services(), stream == null ? "auto-" : ClientStream.CLIENT_ID_PREFIX);
        services().limits().takeClient(lastHeardMillis);
        state = State.AUTHENTICATING;
        negotiation = terms;
        clientId = terms.clientId();
        keepAliveSeconds = terms.keepAliveSeconds();
        expirySeconds = terms.expirySeconds();
        sessionMayOutlive = packet.sessionExpirySeconds() > 0;
        wantsReasonStrings = packet.wantsReasonStrings();
        Admission failed = new Admission.Refused(Denial.UNAVAILABLE, "the check of its credentials failed");
        ConnectAttempt attempt = terms.credentials(socket);
        await(services().gatekeeper().admit(attempt), failed, admission -> {
            Admission.Granted granted = terms.require(admission);
            user = granted.user().isEmpty() ? null : granted.user();
            admitted = new AuthenticatedState(this, loop, packet, attempt, granted);
            state = State.AWAITING_SESSION;
            node().connect(terms.request(granted.user(), socket));
            // A bridge is let in with a will that it may not publish.
            node().allowWill(admitted.mayPublishWill());
        });
    }

    void accepted(boolean sessionPresent, boolean stored) {
        admitted().deliveries().sessionIsStored(stored);
        ifAdmitted(parts -> {
            Properties properties = Objects.requireNonNull(negotiation).connackProperties();
            negotiation = null;
            if (stream == null) {
                sender.control(
                        out -> PacketEncoder.connack(out, version(), Reason.SUCCESS, sessionPresent, properties));
            }
            if (!closed()) {
                state = State.OPEN;
                lastHeardMillis = ConnectionLoop.uptimeMillis();
                tell(() -> parts.hooks().connected(sessionPresent));
                if (stream != null) {
                    stream.accepted(parts);
                }
                resume();
            }
        });
    }

    @Override
    public void publish(InternalMessage message, int packetId) {
        loop.countMessage();
        ClientTrace trace = sender.trace();
        if (trace != null) {
            trace.publish(TracePage.Kind.IN, message, message.qos(), message.retain(), packetId);
        }
        admitted().publishes().publish(message, packetId, lastHeardMillis);
    }

    void published(PublishOutcome outcome) {
        if (state == State.OPEN) {
            admitted().publishes().published(outcome);
        }
    }

    @Override
    public void acknowledge(int type, int packetId, boolean failed) {
        if (type == PacketType.PUBREL) {
            admitted().publishes().release(packetId);
        } else {
            admitted().deliveries().acknowledged(type, packetId, failed);
        }
    }

    @Override
    public void subscribe(int packetId, List<SubscribeOptions> subscriptions) {
        ifFollowed(trace -> trace.subscribe(packetId, subscriptions));
        admitted().subscriptions().subscribe(packetId, subscriptions);
    }

    @Override
    public void unsubscribe(int packetId, List<Filter> filters) {
        ifFollowed(trace -> trace.unsubscribe(packetId, filters));
        admitted().subscriptions().unsubscribe(packetId, filters);
    }

    @Override
    public void reauthenticate(String method, byte[] data) {
        admitted().renewal().reauthenticate(method, data);
    }

    @Override
    public void ping() {
        sender.control(PacketEncoder::pingresp);
    }

    @Override
    public void disconnect(boolean publishWill, long sessionExpirySeconds) {
        if (sessionExpirySeconds > 0 && !sessionMayOutlive) {
            throw new Violation(Reason.PROTOCOL_ERROR, "a session that began with no expiry interval cannot get one");
        }
        if (sessionExpirySeconds != EXPIRY_UNCHANGED) {
            expirySeconds = Math.min(sessionExpirySeconds, services().options().maxSessionExpirySeconds());
        }
        end(true, publishWill, "the client disconnected");
    }

    /** Sends an acknowledgement that reports a failure. */
    void refuse(int type, int packetId, Reason reason, String why) {
        Properties properties = wantsReasonStrings ? sender.explain(why) : new Properties();
        sender.control(out -> PacketEncoder.ack(out, version(), type, packetId, reason, properties));
    }

    void becameWritable() {
        if (stream != null) {
            stream.becameWritable();
        }
        later(() -> ifOpen(open -> open.deliveries().drain()));
    }

    void checkDeadlines(long uptimeMillis, long nowMillis) {
        if (admitted == null) {
            if (uptimeMillis - openedMillis
                    > services().options().connectTimeout().toMillis()) {
                services().stats().add(Count.CONNECT_TIMEOUTS, 1);
                if (state == State.AWAITING_CONNECT) {
                    logRefusal("connection", "no CONNECT came within limits.connect-timeout");
                    end(false, false, "no CONNECT came in time");
                } else {
                    closer().close(Reason.SERVER_UNAVAILABLE, "the credentials were not checked in time");
                }
            }
        } else if (nowMillis >= admitted.login().endsAtMillis()) {
            closer().close(Reason.MAXIMUM_CONNECT_TIME, "the client's credentials have expired");
        } else if (stream != null) {
            guarded(() -> Objects.requireNonNull(stream).keepAlive(uptimeMillis));
        } else if (state == State.OPEN
                && keepAliveSeconds > 0
                && uptimeMillis - lastHeardMillis > 1500L * keepAliveSeconds
                && !receiver.stalled()) {
            services().stats().add(Count.KEEP_ALIVE_TIMEOUTS, 1);
            closer().close(Reason.KEEP_ALIVE_TIMEOUT, "nothing came for one and a half keep-alive periods");
        }
    }

    /** Lets the node see what waits here, and what was dropped. */
    void reportQueue() {
        if (admitted != null) {
            admitted.deliveries().report();
        }
    }

    @Nullable
    SlowClient asSlowClient() {
        OutboundQueue backlog = admitted == null ? null : admitted.deliveries().backlog();
        return backlog == null
                ? null
                : new SlowClient(
                        clientId(), ConnectNegotiation.describe(socket.address()), backlog.size(), backlog.bytes());
    }

    /** The socket has closed. Packets that came before that are still handled: the last may be DISCONNECT. */
    void peerClosed() {
        peerGone = true;
        if (!receiver.stalled()) {
            end(false, true, "the socket closed");
        }
    }

    void moveTo(String address) {
        windUp(() -> closer().sendAway(address));
    }

    /** Reads no further, and ends once all that was read is answered. So the client sends again just what was not taken. */
    void windUp(Runnable ending) {
        if (state == State.OPEN && farewell == null) {
            farewell = ending;
            loop.windUp(this);
        }
    }

    /** Ends a connection that is winding up, if it owes no more answers. True once it has ended. */
    boolean leaveIfAnswered() {
        if (farewell != null && !awaitingHook && admitted().answered()) {
            farewell.run();
        }
        return closed();
    }

    /** Closes without a word to the client. */
    void end(boolean graceful, boolean publishWill, String why) {
        State was = state;
        if (was == State.CLOSED) {
            return;
        }
        state = State.CLOSED;
        LOG.debug("The connection of {} ended: {}", socket.address(), why);
        loop.remove(this);
        receiver.release();
        if (was != State.AWAITING_CONNECT) {
            services().limits().releaseClient();
        }
        if (admitted != null) {
            admitted.share().release();
            // In this order, so that a shared subscription does not pick this client again for what it hands back.
            admitted.node().closed(graceful, publishWill && admitted.mayPublishWill(), expirySeconds);
            admitted.deliveries().close();
        }
        sender.close();
        ifFollowed(trace -> trace.add(TracePage.Kind.CLOSED, why));
        if (was == State.OPEN) {
            tell(() -> admitted().hooks().disconnected(graceful, why));
        }
    }

    private void reportPubacks() {
        if (admitted != null) {
            admitted.node().reportPubacks();
        }
    }

    private void ifFollowed(Consumer<ClientTrace> event) {
        Optional.ofNullable(sender.trace()).ifPresent(event);
    }

    private void guarded(Runnable task) {
        try {
            if (!closed()) {
                task.run();
            }
        } catch (RuntimeException e) {
            closer().failed(e);
        }
    }

    private AuthenticatedState admitted() {
        return Objects.requireNonNull(admitted);
    }
}
