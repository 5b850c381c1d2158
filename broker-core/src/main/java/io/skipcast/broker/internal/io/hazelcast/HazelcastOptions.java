package io.skipcast.broker.internal.io.hazelcast;

import io.skipcast.broker.internal.io.link.ClusterSecret;
import io.skipcast.broker.internal.io.link.HostPort;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a broker finds and joins the others.
 *
 * @param port 0 for any free one
 * @param advertise the {@code host} or {@code host:port} at which others reach this member, if not the one it binds
 * @param join {@code host} or {@code host:port} of some members, maybe this one. A name stands for all its addresses.
 * @param evictionMillis how long the brokers wait for a silent one
 * @param remembered the members that this broker has met, the latest last, which outlive each Hazelcast member that it runs
 */
public record HazelcastOptions(
        String bind,
        int port,
        @Nullable String advertise,
        List<String> join,
        ClusterSecret secret,
        long evictionMillis,
        Set<InetSocketAddress> remembered) {
    /** Later than the brokers' own timeout, so that a master that has gone deaf ends before it suspects anyone. */
    long suspicionMillis() {
        return evictionMillis + 2_000;
    }

    /** The host that other brokers should dial. Where all addresses are bound, it picks one of this machine's. */
    public static String reachableHost(String bind, @Nullable String advertise) throws IOException {
        if (advertise != null) {
            return HostPort.parse(advertise, 0).host();
        }
        InetAddress bound = InetAddress.getByName(bind);
        if (!bound.isAnyLocalAddress()) {
            return bound.getHostAddress();
        }
        List<InetAddress> addresses = new ArrayList<>();
        for (NetworkInterface card : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            if (card.isUp()) {
                addresses.addAll(Collections.list(card.getInetAddresses()));
            }
        }
        return addresses.stream()
                .filter(address -> !address.isLoopbackAddress() && !address.isLinkLocalAddress())
                .min(Comparator.comparing(address -> !(address instanceof Inet4Address)))
                .orElse(InetAddress.getLoopbackAddress())
                .getHostAddress()
                .replaceFirst("%.*", "");
    }
}
