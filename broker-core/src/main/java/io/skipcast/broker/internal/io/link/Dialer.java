package io.skipcast.broker.internal.io.link;

import io.skipcast.node.membership.Member;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.stats.Count;
import io.skipcast.wire.MalformedException;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetSocket;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one connection up to one member, on one lane, and sends on it. */
final class Dialer implements LinkConnection.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Links.class);

    /** A link is often down for a moment when a member comes or goes, and that is not worth a warning. */
    private static final int GRACE_MILLIS = 1_000;

    private static final int MAX_CAUSES_LOGGED = 4;

    private final NetClient client;
    private final LinkOptions options;
    private final Handshake.Identity self;
    private final Member peer;
    private final Lane lane;
    private final Consumer<Throwable> onError;

    /** The causes logged since the member's links last worked. Its lanes share them, so that each is logged once. */
    private final Set<String> logged;

    private @Nullable LinkConnection connection;
    private boolean dialing;
    private boolean stopped;
    private long downMillis;

    Dialer(
            NetClient client,
            LinkOptions options,
            Handshake.Identity self,
            Member peer,
            Lane lane,
            Set<String> logged,
            Consumer<Throwable> onError) {
        this.onError = onError;
        this.client = client;
        this.options = options;
        this.self = self;
        this.peer = peer;
        this.lane = lane;
        this.logged = logged;
    }

    /** Returns the reason if the frame was dropped. */
    @Nullable
    Count send(byte[] frame) {
        if (connection == null || !connection.isOpen()) {
            return Count.LINK_FRAMES_DROPPED_DOWN;
        }
        return connection.send(frame) ? null : Count.LINK_FRAMES_DROPPED_FULL;
    }

    void tick() {
        if (connection == null || !connection.isOpen()) {
            downMillis += LinkConnection.TICK_MILLIS;
        }
        if (connection != null) {
            connection.tick();
        } else if (!dialing) {
            dial();
        }
    }

    void dial() {
        HostPort address;
        try {
            address = HostPort.parse(peer.link(), 0);
        } catch (IllegalArgumentException e) {
            report(String.valueOf(e.getMessage()), true);
            return;
        }
        dialing = true;
        client.connect(address.port(), address.host()).onComplete(result -> {
            dialing = false;
            if (result.succeeded()) {
                greet(result.result());
            } else {
                report(Links.describe(result.cause()), false);
            }
        });
    }

    void stop() {
        stopped = true;
        if (connection != null) {
            connection.close("it is no longer needed", false);
        }
    }

    @Override
    public void failed(Throwable error) {
        onError.accept(error);
    }

    @Override
    public void opened(LinkConnection opened) {
        downMillis = 0;
        if (!logged.isEmpty()) {
            LOG.info("The link to broker {} at {} is up", peer.name(), peer.link());
            logged.clear();
        }
    }

    @Override
    public void received(byte[] frame) {
        throw new MalformedException("a frame against the direction of the link");
    }

    @Override
    public void closed(LinkConnection closed, String cause, boolean notable) {
        connection = null;
        report(cause, notable);
    }

    private void greet(NetSocket socket) {
        if (stopped) {
            socket.close();
            return;
        }
        Handshake.Dialing handshake = new Handshake.Dialing(self, peer.id(), lane);
        connection = new LinkConnection(socket, options, handshake, this);
        connection.send(handshake.hello());
    }

    private void report(String cause, boolean notable) {
        boolean due = notable || downMillis >= GRACE_MILLIS;
        if (!stopped && due && logged.size() < MAX_CAUSES_LOGGED && logged.add(cause)) {
            LOG.warn("Cannot link to broker {} at {}: {}", peer.name(), peer.link(), cause);
        } else {
            LOG.debug("The {} link to broker {} at {} is down: {}", lane, peer.name(), peer.link(), cause);
        }
    }
}
