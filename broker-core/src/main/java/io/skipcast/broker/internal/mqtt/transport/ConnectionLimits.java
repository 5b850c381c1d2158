package io.skipcast.broker.internal.mqtt.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.skipcast.broker.internal.concurrent.RateLimit;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Violation;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The broker-wide limits on sockets, clients and half-read packets. Safe to use from any thread. */
public final class ConnectionLimits {
    /** Sockets allowed beyond the connection limit, so that their clients can be told why they are refused. */
    private static final int SPARE_SOCKETS = 16_384;

    private final TransportOptions options;
    private final Stats stats;
    private final AtomicInteger sockets = new AtomicInteger();
    private final ChannelFutureListener socketClosed = closed -> sockets.decrementAndGet();
    private final AtomicLong partialBytes = new AtomicLong();
    private final RateLimit connectRate;
    private int clients;
    private boolean accepting = true;

    ConnectionLimits(TransportOptions options, Stats stats) {
        this.options = options;
        this.stats = stats;
        this.connectRate = new RateLimit(options.connectsPerSecond());
    }

    /** Counts a socket until it closes. False if it was one too many, and has been closed. */
    boolean takeSocket(Channel channel) {
        int open = sockets.incrementAndGet();
        channel.closeFuture().addListener(socketClosed);
        if (open - SPARE_SOCKETS > options.maxConnections()) {
            stats.add(Count.REFUSED_CONNECTION_LIMIT, 1);
            channel.close();
            return false;
        }
        return true;
    }

    /** Takes a place for a client that has sent CONNECT, or throws the refusal. */
    public synchronized void takeClient(long uptimeMillis) {
        if (!accepting) {
            throw new Violation(Reason.SERVER_UNAVAILABLE, "the broker is shutting down");
        }
        if (clients >= options.maxConnections()) {
            stats.add(Count.REFUSED_CONNECTION_LIMIT, 1);
            throw new Violation(
                    Reason.QUOTA_EXCEEDED,
                    "the broker is at its limit of " + clients + " connections (limits.connections)");
        }
        if (!connectRate.take(uptimeMillis)) {
            stats.add(Count.REFUSED_CONNECT_RATE, 1);
            throw new Violation(
                    Reason.CONNECTION_RATE_EXCEEDED,
                    "the broker takes " + options.connectsPerSecond() + " connections a second (limits.connect-rate)");
        }
        clients++;
    }

    public synchronized void releaseClient() {
        clients--;
    }

    synchronized int clients() {
        return clients;
    }

    synchronized void stopAccepting() {
        accepting = false;
    }

    /** Takes memory for unread packets, or throws. Strangers get a quarter, so that they cannot crowd out clients. */
    public void takePartialBytes(int bytes, boolean authenticated) {
        if (partialBytes.addAndGet(bytes) > options.partialPacketBytes() / (authenticated ? 1 : 4)) {
            partialBytes.addAndGet(-bytes);
            stats.add(Count.REFUSED_PARTIAL_PACKETS, 1);
            throw new Violation(
                    Reason.SERVER_BUSY, "the broker holds too many unfinished packets (limits.partial-packets)");
        }
    }

    public void releasePartialBytes(int bytes) {
        partialBytes.addAndGet(-bytes);
    }
}
