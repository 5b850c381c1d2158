package io.skipcast.broker.internal.hazelcast;

import com.hazelcast.config.TcpIpConfig;
import io.skipcast.broker.internal.link.HostPort;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The join list, with each name replaced by all its addresses. Hazelcast would take only the first. It asks for the list
 * whenever it looks for other members, so a name whose addresses change is followed.
 */
final class JoinList extends TcpIpConfig {
    private static final Logger LOG = LoggerFactory.getLogger(JoinList.class);
    private static final int DEFAULT_PORT = 5701;

    @FunctionalInterface
    interface Resolver {
        InetAddress[] resolve(String host) throws UnknownHostException;
    }

    private final List<HostPort> seeds;
    private final Resolver resolver;
    private final Set<String> unresolved = ConcurrentHashMap.newKeySet();

    /** An entry without a port means this broker's own, as the brokers behind one name usually share theirs. */
    JoinList(HazelcastOptions options, Resolver resolver) {
        int port = options.port() == 0 ? DEFAULT_PORT : options.port();
        this.seeds = options.join().stream()
                .map(seed -> HostPort.parse(seed, port))
                .filter(seed -> seed.port() != 0)
                .toList();
        this.resolver = resolver;
    }

    @Override
    public List<String> getMembers() {
        List<String> addresses = new ArrayList<>();
        for (HostPort seed : seeds) {
            try {
                for (InetAddress address : resolver.resolve(seed.host())) {
                    addresses.add(new HostPort(address.getHostAddress(), seed.port()).toString());
                }
                unresolved.remove(seed.host());
            } catch (UnknownHostException e) {
                if (unresolved.add(seed.host())) {
                    LOG.warn("The name {} in cluster.join has no address yet; it will be asked for again", seed.host());
                }
            }
        }
        return addresses;
    }
}
