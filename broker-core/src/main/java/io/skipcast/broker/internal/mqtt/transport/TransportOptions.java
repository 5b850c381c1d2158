package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.node.model.ConnectRequest;
import java.time.Duration;
import java.util.Set;

/**
 * The settings that all listeners share.
 *
 * @param eventLoops how many event loops own connections, the node's included, as far as Vert.x has that many
 * @param connectsPerSecond for the whole broker, with a burst of one second's worth
 * @param publishesPerSecond for each connection, with a burst of one second's worth
 * @param connectTimeout how long a socket may take to send CONNECT and be authenticated
 * @param maxKeepAliveSeconds the longest keep-alive, or 0 to take whatever the client asks
 * @param receiveMaximum how many unacknowledged QoS 1 and 2 messages a client may send
 * @param maxInFlight how many unacknowledged messages a client is sent, where its session is not stored
 * @param topicAliasMaximum how many topic aliases a connection may have in each direction
 * @param partialPacketBytes the memory that all connections together may hold in packets not yet read to their end
 * @param windowBytes how much the broker's publishers may have unfinished, of which each connection gets a share
 * @param socketBytes the memory that all connections together may hold in what their clients have yet to read
 * @param refusedFilters the filters that no client may subscribe to
 */
public record TransportOptions(
        int eventLoops,
        int maxPacketBytes,
        int maxTopicBytes,
        int maxTopicLevels,
        int maxConnections,
        int connectsPerSecond,
        int publishesPerSecond,
        Duration connectTimeout,
        int maxKeepAliveSeconds,
        long maxSessionExpirySeconds,
        int receiveMaximum,
        int maxInFlight,
        int topicAliasMaximum,
        long partialPacketBytes,
        long windowBytes,
        long socketBytes,
        Set<String> refusedFilters) {
    public static final TransportOptions DEFAULTS = new TransportOptions(
            Runtime.getRuntime().availableProcessors(),
            1 << 20,
            4096,
            128,
            1_000_000,
            50_000,
            5_000_000,
            Duration.ofSeconds(10),
            0,
            ConnectRequest.NEVER_EXPIRES,
            1024,
            4096,
            64,
            Runtime.getRuntime().maxMemory() / 4,
            16L << 20,
            Runtime.getRuntime().maxMemory() / 4,
            Set.of());
}
