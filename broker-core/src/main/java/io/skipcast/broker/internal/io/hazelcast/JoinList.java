package io.skipcast.broker.internal.io.hazelcast;

import com.hazelcast.config.TcpIpConfig;
import io.skipcast.broker.internal.io.link.HostPort;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where Hazelcast looks for other members: when it joins, and then every second for a cluster to merge with. A name
 * stands for all its addresses, and is resolved each time. The search for a merge spends 5 s on each address where
 * nobody listens, so those are left out of it.
 */
final class JoinList extends TcpIpConfig {
    private static final Logger LOG = LoggerFactory.getLogger(JoinList.class);
    private static final int DEFAULT_PORT = 5701;
    private static final int MAX_REMEMBERED = 64;

    @FunctionalInterface
    interface Resolver {
        InetAddress[] resolve(String host) throws UnknownHostException;
    }

    private final List<HostPort> seeds;
    private final Resolver resolver;
    private final Set<String> unresolved = ConcurrentHashMap.newKeySet();

    /** Members past and present, the latest last. The other side of a split may hold no seed. */
    private final Set<InetSocketAddress> remembered;

    private volatile Map<HostPort, List<InetSocketAddress>> resolved;

    private List<InetSocketAddress> members = List.of();

    /** An entry without a port means this broker's own, as the brokers behind one name usually share theirs. */
    JoinList(HazelcastOptions options, Resolver resolver) {
        int port = options.port() == 0 ? DEFAULT_PORT : options.port();
        this.seeds = options.join().stream()
                .map(seed -> HostPort.parse(seed, port))
                .filter(seed -> seed.port() != 0)
                .toList();
        this.resolver = resolver;
        this.remembered = options.remembered();
        this.resolved = resolveSeeds();
    }

    /** The addresses that each entry had when Hazelcast last asked. */
    Map<HostPort, List<InetSocketAddress>> resolved() {
        return resolved;
    }

    synchronized void membersChanged(List<InetSocketAddress> current) {
        members = current;
        current.forEach(remembered::remove);
        remembered.addAll(current);
        while (remembered.size() > MAX_REMEMBERED) {
            remembered.remove(remembered.iterator().next());
        }
    }

    @Override
    public List<String> getMembers() {
        resolved = resolveSeeds();
        Set<InetSocketAddress> addresses = new LinkedHashSet<>();
        resolved.values().forEach(addresses::addAll);
        boolean joined;
        synchronized (this) {
            joined = !members.isEmpty();
            addresses.addAll(remembered);
            members.forEach(addresses::remove);
        }
        return (joined ? PortProbe.listening(addresses) : addresses)
                .stream()
                        .map(address ->
                                new HostPort(address.getAddress().getHostAddress(), address.getPort()).toString())
                        .collect(Collectors.toCollection(ArrayList::new));
    }

    private Map<HostPort, List<InetSocketAddress>> resolveSeeds() {
        Map<HostPort, List<InetSocketAddress>> bySeed = new LinkedHashMap<>();
        for (HostPort seed : seeds) {
            List<InetSocketAddress> addresses = new ArrayList<>();
            bySeed.put(seed, addresses);
            try {
                for (InetAddress address : resolver.resolve(seed.host())) {
                    addresses.add(new InetSocketAddress(address, seed.port()));
                }
                unresolved.remove(seed.host());
            } catch (UnknownHostException e) {
                if (unresolved.add(seed.host())) {
                    LOG.warn("The name {} in cluster.join has no address yet; it will be asked for again", seed.host());
                }
            }
        }
        return bySeed;
    }
}
