package io.skipcast.broker.internal.io.hazelcast;

import io.netty.util.NetUtil;
import io.skipcast.broker.internal.concurrent.Deadline;
import io.skipcast.broker.internal.io.link.HostPort;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Who may found a cluster where {@code cluster.bootstrap-size} is left out: a majority of the brokers that the join
 * list names, with this one counted among them. Any two such majorities share a broker, so only one cluster forms.
 */
public final class Founders {
    /** Long enough for a running cluster that names this broker to find it, and for Hazelcast to merge the two. */
    private static final Duration LOOK_OUT = Duration.ofSeconds(5);

    private final Deadline lookOut = Deadline.after(LOOK_OUT);

    /** Whether the list cannot tell how many brokers it names. */
    public static boolean isOneName(List<String> join) {
        String host = join.size() == 1 ? HostPort.parse(join.get(0), 0).host() : "localhost";
        return !host.equalsIgnoreCase("localhost")
                && !NetUtil.isValidIpV4Address(host)
                && !NetUtil.isValidIpV6Address(host);
    }

    /**
     * What founding waits for, or empty.
     *
     * @param named the addresses of each entry of the list
     * @param members the addresses of the present members, this one among them
     */
    String waitsFor(
            Map<HostPort, List<InetSocketAddress>> named, List<InetSocketAddress> members, InetSocketAddress self) {
        Set<InetSocketAddress> present = new HashSet<>(Set.of(self));
        Set<InetSocketAddress> seen = new HashSet<>();
        List<HostPort> missing = new ArrayList<>();
        for (Map.Entry<HostPort, List<InetSocketAddress>> entry : named.entrySet()) {
            List<InetSocketAddress> addresses = entry.getValue();
            if (addresses.stream()
                            .map(address -> address.getAddress().getClass())
                            .distinct()
                            .count()
                    < addresses.size()) {
                return "cluster.bootstrap-size to be set, since " + entry.getKey() + " stands for several brokers";
            }
            if (Collections.disjoint(seen, addresses)) {
                seen.addAll(addresses);
                members.stream()
                        .filter(member -> addresses.stream().anyMatch(address -> reaches(address, member)))
                        .findFirst()
                        .ifPresentOrElse(present::add, () -> missing.add(entry.getKey()));
            }
        }
        if (present.size() <= missing.size()) {
            return "a majority of the brokers in cluster.join, to found the cluster; missing " + missing
                    + ", or set cluster.bootstrap-size";
        }
        boolean namesOnlyItself = !named.isEmpty() && present.size() == 1;
        return namesOnlyItself && !lookOut.passed() ? "a running cluster to find it, before it founds one" : "";
    }

    /** A member that binds every address of this machine goes by one of them, and a list may name it by loopback. */
    private static boolean reaches(InetSocketAddress address, InetSocketAddress member) {
        try {
            return address.equals(member)
                    || (address.getPort() == member.getPort()
                            && address.getAddress().isLoopbackAddress()
                            && !member.isUnresolved()
                            && !member.getAddress().isLoopbackAddress()
                            && NetworkInterface.getByInetAddress(member.getAddress()) != null);
        } catch (SocketException e) {
            return false;
        }
    }
}
