package io.skipcast.broker.internal.io.link;

import io.skipcast.broker.internal.io.eventloop.VertxInternals;
import io.skipcast.node.membership.Member;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Network;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.TCPSSLOptions;
import io.vertx.core.net.TrustOptions;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A broker's links to the others. It dials each member once per lane and sends on those connections, and reads from the
 * ones that the members dial. Every call and callback is on the Vert.x context that called {@link #listen}.
 */
public final class Links implements Network {
    private static final Logger LOG = LoggerFactory.getLogger(Links.class);

    /** Takes the frames. One that throws {@link MalformedException} ends the connection that brought the frame. */
    @FunctionalInterface
    public interface Receiver {
        void receive(long from, Lane lane, byte[] frame);
    }

    private final Vertx vertx;
    private final LinkOptions options;
    private final Handshake.Identity self;
    private final Stats stats;
    private final NetServer server;
    private final NetClient client;
    private final Acceptor acceptor;
    private final Map<Long, List<Dialer>> dialers = new HashMap<>();
    private final long timerId;
    private Receiver receiver = (from, lane, frame) -> {};
    private Consumer<Throwable> onError = error -> {};
    private boolean closed;

    private Links(Vertx vertx, LinkOptions options, Handshake.Identity self, Stats stats) {
        this.vertx = vertx;
        this.options = options;
        this.self = self;
        this.stats = stats;
        acceptor = new Acceptor(options, self, dialers::containsKey, this::deliver, error -> onError.accept(error));
        client = vertx.createNetClient(clientOptions(options));
        server = vertx.createNetServer(serverOptions(vertx, options))
                .connectHandler(acceptor::accept)
                .exceptionHandler(failure -> acceptor.warn("Refused a link: " + describe(failure)));
        timerId = vertx.setPeriodic(LinkConnection.TICK_MILLIS, id -> tick());
    }

    /** Opens the port. Nobody is dialled or let in until {@link #membersChanged}. */
    public static Future<Links> listen(Vertx vertx, LinkOptions options, long selfId, Stats stats) {
        return listen(vertx, options, selfId, stats, Handshake.Versions.CURRENT);
    }

    static Future<Links> listen(
            Vertx vertx, LinkOptions options, long selfId, Stats stats, Handshake.Versions versions) {
        Handshake.Identity self = new Handshake.Identity(selfId, options.secret(), versions);
        Links links = new Links(vertx, options, self, stats);
        return links.server.listen().map(links).recover(failure -> {
            String message = "Cannot listen for broker links on " + new HostPort(options.bind(), options.port())
                    + " (cluster.link-port): " + describe(failure);
            return links.close().transform(closed -> Future.failedFuture(new IOException(message, failure)));
        });
    }

    public int port() {
        return server.actualPort();
    }

    public void deliverTo(Receiver receiver) {
        this.receiver = receiver;
    }

    /** Says who hears of an Error on a connection. */
    public void onError(Consumer<Throwable> handler) {
        onError = handler;
    }

    /** Dials the members that are new, and closes all connections with those that have gone. */
    public void membersChanged(List<Member> members) {
        Set<Long> gone = new HashSet<>(dialers.keySet());
        for (Member member : members) {
            if (!closed && member.id() != self.id() && !gone.remove(member.id())) {
                Set<String> logged = new HashSet<>();
                List<Dialer> lanes = Stream.of(Lane.values())
                        .map(lane ->
                                new Dialer(client, options, self, member, lane, logged, error -> onError.accept(error)))
                        .toList();
                dialers.put(member.id(), lanes);
                lanes.forEach(Dialer::dial);
            }
        }
        for (long id : gone) {
            Objects.requireNonNull(dialers.remove(id)).forEach(Dialer::stop);
        }
        acceptor.closeNonMembers();
    }

    /** An empty frame is a heartbeat, and is not delivered. */
    @Override
    public void send(long brokerId, Lane lane, byte[] frame) {
        if (frame.length > options.maxFrameBytes()) {
            if (stats.get(Count.LINK_FRAMES_DROPPED_TOO_LARGE) == 0) {
                LOG.error("Dropped a frame of {} bytes: links carry up to {}", frame.length, options.maxFrameBytes());
            }
            stats.add(Count.LINK_FRAMES_DROPPED_TOO_LARGE, 1);
            return;
        }
        List<Dialer> lanes = dialers.get(brokerId);
        Count dropped = lanes == null
                ? Count.LINK_FRAMES_DROPPED_DOWN
                : lanes.get(lane.ordinal()).send(frame);
        if (dropped != null) {
            stats.add(dropped, 1);
        }
    }

    /** Stops or resumes reading the payload lane. Frames that were already read may still arrive. */
    public void pausePayloads(boolean paused) {
        acceptor.pausePayloads(paused);
    }

    /** Completes once the port is free. */
    public Future<Void> close() {
        closed = true;
        vertx.cancelTimer(timerId);
        membersChanged(List.of());
        // Not awaited: a connection whose peer has stopped reading lingers until it has been silent for long enough.
        client.close();
        return server.close().eventually(() -> VertxInternals.portsReleased(vertx));
    }

    /** The innermost message, without the dump of bytes that Netty adds to some. */
    static String describe(Throwable failure) {
        Throwable cause = failure.getCause();
        if (cause != null) {
            return describe(cause);
        }
        return Objects.toString(failure.getMessage(), failure.toString()).replaceAll(": \\p{XDigit}{10,}", "");
    }

    private void deliver(long from, Lane lane, byte[] frame) {
        receiver.receive(from, lane, frame);
    }

    private void tick() {
        acceptor.tick();
        dialers.values().forEach(lanes -> lanes.forEach(Dialer::tick));
    }

    private static NetServerOptions serverOptions(Vertx vertx, LinkOptions options) {
        NetServerOptions server = new NetServerOptions().setHost(options.bind()).setPort(options.port());
        if (options.tls() != null) {
            secure(server, options.tls(), options.silenceMillis());
            server.setTrustOptions(
                    TrustOptions.wrap(new BrokerTrust(vertx, options.tls().trust())));
            server.setClientAuth(ClientAuth.REQUIRED);
        }
        return server;
    }

    private static NetClientOptions clientOptions(LinkOptions options) {
        // Closing a socket waits for its queue to drain, which a dead peer never lets it do. The idle timeout does not.
        NetClientOptions client = new NetClientOptions()
                .setConnectTimeout(options.silenceMillis())
                .setReadIdleTimeout(2 * options.silenceMillis())
                .setIdleTimeoutUnit(TimeUnit.MILLISECONDS);
        if (options.tls() != null) {
            secure(client, options.tls(), options.silenceMillis());
            client.setHostnameVerificationAlgorithm("");
        }
        return client;
    }

    private static void secure(TCPSSLOptions socket, LinkOptions.Tls tls, int timeoutMillis) {
        socket.setSsl(true)
                .setKeyCertOptions(tls.identity())
                .setTrustOptions(tls.trust())
                .setSslHandshakeTimeout(timeoutMillis)
                .setSslHandshakeTimeoutUnit(TimeUnit.MILLISECONDS);
    }
}
