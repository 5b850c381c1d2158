package io.skipcast.broker.internal.io.hazelcast;

import com.hazelcast.cluster.Cluster;
import com.hazelcast.cluster.Member;
import com.hazelcast.internal.cluster.impl.ClusterServiceImpl;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Tells Hazelcast which members have fallen silent. Its own detector goes by the wall clock, so that a step of one
 * member's clock looks like silence, and {@link MemberConfig} turns it off. This one notes only whether a member's last
 * heartbeat has changed, and times that on a clock that never steps.
 */
final class FailureDetector {
    /** The most that counts between two checks. A longer gap was a pause of this JVM, and not the others' silence. */
    private static final long MAX_GAP_MILLIS = 1_000;

    /** Three heartbeats. */
    private static final long NOTABLE_MILLIS = 3_000;

    private final ClusterServiceImpl cluster;
    private final long timeoutMillis;
    private final Map<Member, Silence> silences = new HashMap<>();
    private long checkedAtNanos = System.nanoTime();

    private record Silence(long lastHeartbeat, long millis) {}

    FailureDetector(Cluster cluster, long timeoutMillis) {
        this.cluster = (ClusterServiceImpl) cluster;
        this.timeoutMillis = timeoutMillis;
    }

    /** Call it a few times a second, from one thread. Returns the members that have missed several heartbeats. */
    List<Member> check() {
        long now = System.nanoTime();
        long gapMillis = Math.min(MAX_GAP_MILLIS, TimeUnit.NANOSECONDS.toMillis(now - checkedAtNanos));
        checkedAtNanos = now;
        List<Member> others = cluster.getMembers().stream()
                .filter(member -> !member.localMember())
                .toList();
        silences.keySet().retainAll(others);
        List<Member> silent = new ArrayList<>();
        for (Member member : others) {
            long heartbeat = cluster.getClusterHeartbeatManager().getLastHeartbeatTime(member);
            Silence before = silences.get(member);
            long millis = before == null || before.lastHeartbeat != heartbeat ? 0 : before.millis + gapMillis;
            silences.put(member, new Silence(heartbeat, millis));
            if (millis >= timeoutMillis) {
                // For a member that is suspected already, this does nothing.
                cluster.suspectMember(member, "it has sent no heartbeat for " + millis + " ms", true);
            }
            if (millis >= NOTABLE_MILLIS) {
                silent.add(member);
            }
        }
        return silent;
    }
}
