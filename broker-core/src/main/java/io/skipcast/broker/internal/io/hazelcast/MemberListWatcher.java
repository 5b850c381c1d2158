package io.skipcast.broker.internal.io.hazelcast;

import com.hazelcast.cluster.Cluster;
import io.skipcast.broker.internal.io.link.ClusterSecret;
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
 * Passes Hazelcast's member list to the node. It always reads the list as it is now, under a lock, so whichever thread
 * notices a change, the node never hears an older list after a newer one.
 */
final class MemberListWatcher {
    private static final Logger LOG = LoggerFactory.getLogger(MemberListWatcher.class);

    private final Cluster cluster;
    private final ClusterSecret secret;
    private final JoinList joinList;
    private final Executor nodeLoop;
    private List<com.hazelcast.cluster.Member> seen = List.of();
    private List<Member> brokers = List.of();

    private final Founders founders = new Founders();
    private String foundingWaitsFor = "";
    private BiConsumer<List<Member>, String> listener = (members, obstacle) -> {};

    MemberListWatcher(Cluster cluster, ClusterSecret secret, JoinList joinList, Executor nodeLoop) {
        this.joinList = joinList;
        this.cluster = cluster;
        this.secret = secret;
        this.nodeLoop = nodeLoop;
    }

    synchronized void listen(BiConsumer<List<Member>, String> listener) {
        refresh();
        this.listener = listener;
        announce();
    }

    /** Queues the list for the node if it has changed.  */
    synchronized void refresh() {
        List<com.hazelcast.cluster.Member> current = List.copyOf(cluster.getMembers());
        // The list is empty for a moment during a merge.
        if (current.isEmpty()) {
            return;
        }
        List<InetSocketAddress> addresses = current.stream()
                .map(com.hazelcast.cluster.Member::getSocketAddress)
                .toList();
        String obstacle = founders.waitsFor(
                joinList.resolved(), addresses, cluster.getLocalMember().getSocketAddress());
        if (!current.equals(seen) || !obstacle.equals(foundingWaitsFor)) {
            brokers = brokersAmong(current);

            seen = current;
            foundingWaitsFor = obstacle;
            joinList.membersChanged(addresses);
            announce();
        }
    }

    private void announce() {
        BiConsumer<List<Member>, String> target = listener;
        String obstacle = foundingWaitsFor;
        List<Member> members = brokers;
        nodeLoop.execute(() -> target.accept(members, obstacle));
    }

    private List<Member> brokersAmong(List<com.hazelcast.cluster.Member> members) {
        Map<Long, Member> byId = new LinkedHashMap<>();
        for (com.hazelcast.cluster.Member member : members) {
            Member broker = MemberAttributes.read(member.getAttributes(), secret);
            if (broker != null && MemberAttributes.isOfThisRelease(member.getAttributes())) {
                byId.putIfAbsent(broker.id(), broker);
            } else if (broker != null && !seen.contains(member)) {
                LOG.error(
                        "Broker {} at {} runs another release, and is refused. Stop it, and start it on this release",
                        broker.name(),
                        member.getAddress());
            } else if (!seen.contains(member)) {
                LOG.error("The Hazelcast member at {} cannot prove the secret, and is ignored", member.getAddress());
            }
        }
        return List.copyOf(byId.values());
    }
}
