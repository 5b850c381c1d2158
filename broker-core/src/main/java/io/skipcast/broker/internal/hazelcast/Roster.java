package io.skipcast.broker.internal.hazelcast;

import com.hazelcast.cluster.Cluster;
import io.skipcast.broker.internal.link.ClusterSecret;
import io.skipcast.node.membership.Member;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes Hazelcast's member list to the core. It always reads the list as it is now, under a lock, so whichever thread
 * notices a change, the core never hears an older list after a newer one.
 */
final class Roster {
    private static final Logger LOG = LoggerFactory.getLogger(Roster.class);

    private final Cluster cluster;
    private final ClusterSecret secret;
    private final JoinList joinList;
    private final Executor core;
    private List<com.hazelcast.cluster.Member> seen = List.of();
    private List<Member> brokers = List.of();
    private long changes;
    private final Founders founders = new Founders();
    private String foundingWaitsFor = "";
    private BiConsumer<List<Member>, String> listener = (members, obstacle) -> {};

    Roster(Cluster cluster, ClusterSecret secret, JoinList joinList, Executor core) {
        this.joinList = joinList;
        this.cluster = cluster;
        this.secret = secret;
        this.core = core;
    }

    synchronized void listen(BiConsumer<List<Member>, String> listener) {
        refresh();
        this.listener = listener;
        announce();
    }

    /** Queues the list for the core if it has changed. Returns how many changes there have been. */
    synchronized long refresh() {
        List<com.hazelcast.cluster.Member> current = List.copyOf(cluster.getMembers());
        // The list is empty for a moment during a merge.
        if (current.isEmpty()) {
            return changes;
        }
        List<InetSocketAddress> addresses = current.stream()
                .map(com.hazelcast.cluster.Member::getSocketAddress)
                .toList();
        String obstacle = founders.waitsFor(
                joinList.resolved(), addresses, cluster.getLocalMember().getSocketAddress());
        if (!current.equals(seen) || !obstacle.equals(foundingWaitsFor)) {
            brokers = brokersAmong(current);
            changes += current.equals(seen) ? 0 : 1;
            seen = current;
            foundingWaitsFor = obstacle;
            joinList.membersChanged(addresses);
            announce();
        }
        return changes;
    }

    synchronized boolean isAlone() {
        return seen.size() == 1;
    }

    synchronized boolean contains(long brokerId) {
        return brokers.stream().anyMatch(broker -> broker.id() == brokerId);
    }

    private void announce() {
        BiConsumer<List<Member>, String> target = listener;
        String obstacle = foundingWaitsFor;
        List<Member> members = brokers;
        core.execute(() -> target.accept(members, obstacle));
    }

    private List<Member> brokersAmong(List<com.hazelcast.cluster.Member> members) {
        Map<Long, Member> byId = new LinkedHashMap<>();
        for (com.hazelcast.cluster.Member member : members) {
            Member broker = MemberAttributes.read(member.getAttributes(), secret);
            if (broker != null) {
                byId.putIfAbsent(broker.id(), broker);
            } else if (!seen.contains(member)) {
                LOG.error("The Hazelcast member at {} cannot prove the secret, and is ignored", member.getAddress());
            }
        }
        return List.copyOf(byId.values());
    }
}
