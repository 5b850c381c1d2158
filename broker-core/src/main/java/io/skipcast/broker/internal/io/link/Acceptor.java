package io.skipcast.broker.internal.io.link;

import io.skipcast.node.rpc.Lane;
import io.vertx.core.net.NetSocket;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connections that other brokers have dialled, from which frames are read: at most one per member and lane. */
final class Acceptor {
    private static final Logger LOG = LoggerFactory.getLogger(Links.class);
    private static final int MAX_HANDSHAKES = 512;
    private static final int LOG_WINDOW_MILLIS = 60_000;
    private static final int MAX_LINES_PER_WINDOW = 16;

    private record Source(long brokerId, Lane lane) {}

    private final LinkOptions options;
    private final Handshake.Identity self;
    private final LongPredicate isMember;
    private final Links.Receiver receiver;
    private final Consumer<Throwable> onError;
    private final Set<LinkConnection> handshaking = new LinkedHashSet<>();
    private final Map<Source, LinkConnection> open = new HashMap<>();
    private final Set<String> logged = new HashSet<>();
    private int logWindowMillis;
    private boolean payloadsPaused;

    Acceptor(
            LinkOptions options,
            Handshake.Identity self,
            LongPredicate isMember,
            Links.Receiver receiver,
            Consumer<Throwable> onError) {
        this.onError = onError;
        this.options = options;
        this.self = self;
        this.isMember = isMember;
        this.receiver = receiver;
    }

    void accept(NetSocket socket) {
        if (handshaking.size() >= MAX_HANDSHAKES) {
            // The oldest goes, so that idle sockets cannot lock a real broker out.
            handshaking.iterator().next().close("over " + MAX_HANDSHAKES + " handshakes are under way", true);
        }
        Handshake.Accepting handshake = new Handshake.Accepting(self, isMember);
        String host = socket.remoteAddress().host();
        handshaking.add(new LinkConnection(socket, options, handshake, new Incoming(handshake, host)));
    }

    void pausePayloads(boolean paused) {
        payloadsPaused = paused;
        Map.copyOf(open).forEach((source, connection) -> connection.pause(isPaused(source)));
    }

    void closeNonMembers() {
        Map.copyOf(open).forEach((source, connection) -> {
            if (!isMember.test(source.brokerId())) {
                connection.close("it is no longer a member", false);
            }
        });
    }

    void tick() {
        List.copyOf(handshaking).forEach(LinkConnection::tick);
        List.copyOf(open.values()).forEach(LinkConnection::tick);
        logWindowMillis += LinkConnection.TICK_MILLIS;
        if (logWindowMillis >= LOG_WINDOW_MILLIS) {
            logWindowMillis = 0;
            logged.clear();
        }
    }

    /** Logs each line at most once a minute, since whoever was refused will be back in a moment. */
    void warn(String line) {
        if (logged.size() < MAX_LINES_PER_WINDOW && logged.add(line)) {
            LOG.warn("{}", line);
        }
    }

    private boolean isPaused(Source source) {
        return payloadsPaused && source.lane() == Lane.PAYLOAD;
    }

    private final class Incoming implements LinkConnection.Listener {
        private final Handshake.Accepting handshake;
        private final String host;

        Incoming(Handshake.Accepting handshake, String host) {
            this.handshake = handshake;
            this.host = host;
        }

        @Override
        public void failed(Throwable error) {
            onError.accept(error);
        }

        @Override
        public void opened(LinkConnection connection) {
            handshaking.remove(connection);
            LinkConnection replaced = open.put(source(), connection);
            if (replaced != null) {
                replaced.close("the broker has dialled again", false);
            }
            connection.pause(isPaused(source()));
        }

        @Override
        public void received(byte[] frame) {
            receiver.receive(handshake.peerId(), handshake.lane(), frame);
        }

        @Override
        public void closed(LinkConnection connection, String cause, boolean notable) {
            handshaking.remove(connection);
            open.remove(source(), connection);
            if (notable) {
                warn("Refused a link from " + host + ": " + cause);
            } else {
                LOG.debug("A link from {} has ended: {}", host, cause);
            }
        }

        private Source source() {
            return new Source(handshake.peerId(), handshake.lane());
        }
    }
}
