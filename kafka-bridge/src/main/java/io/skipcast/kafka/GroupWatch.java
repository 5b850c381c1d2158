package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.skipcast.broker.Broker;
import io.skipcast.broker.BrokerException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.GroupState;

/**
 * Watches who else is in an in route's group. Each member's instance id names its cluster and its broker. So a broker that
 * the cluster has lost is taken out at once, and not after Kafka's session timeout, and a stranger is noticed.
 */
final class GroupWatch {
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final RouteAdmin admin;
    private final Broker broker;
    private final long clusterId;
    private final RouteMeters meters;
    private CompletableFuture<?> asking = CompletableFuture.completedFuture(null);
    private long askedAtNanos = System.nanoTime() - PERIOD_NANOS;
    private long askedInView;
    private volatile String strangers = "";

    GroupWatch(RouteAdmin admin, Broker broker, long clusterId, RouteMeters meters) {
        this.admin = admin;
        this.broker = broker;
        this.clusterId = clusterId;
        this.meters = meters;
    }

    static String instanceId(long clusterId, String broker) {
        return prefix(clusterId) + KafkaNames.from(broker) + "." + Integer.toHexString(broker.hashCode());
    }

    /** Why the route misses a part of its topics, or empty. */
    String strangers() {
        return strangers;
    }

    /** Never waits. */
    void advance() {
        long view = broker.cluster().view();
        if (asking.isDone() && (view != askedInView || System.nanoTime() - askedAtNanos >= PERIOD_NANOS)) {
            askedInView = view;
            askedAtNanos = System.nanoTime();
            asking = admin.group().thenCompose(this::examine);
        }
    }

    private CompletableFuture<?> examine(ConsumerGroupDescription group) {
        Map<Boolean, List<MemberDescription>> byOurs = group.members().stream()
                .collect(Collectors.partitioningBy(
                        member -> member.groupInstanceId().orElse("").startsWith(prefix(clusterId))));
        List<MemberDescription> ours = requireNonNull(byOurs.get(true));
        // A group is not stable while it still waits for a member that has died.
        if (group.groupState() == GroupState.STABLE && !ours.isEmpty()) {
            report(group.groupId(), requireNonNull(byOurs.get(false)));
        }
        List<String> present = broker.cluster().brokers().stream()
                .map(member -> instanceId(clusterId, member.name()))
                .toList();
        List<String> gone = ours.stream()
                .map(member -> member.groupInstanceId().orElseThrow())
                .filter(id -> !present.contains(id))
                .toList();
        return gone.isEmpty() || present.isEmpty()
                ? CompletableFuture.completedFuture(null)
                : admin.removeMembers(gone);
    }

    private void report(String group, List<MemberDescription> others) {
        String found = others.isEmpty()
                ? ""
                : "the group " + group + " also has the client "
                        + Escapes.text(others.get(0).clientId().getBytes(UTF_8)) + " at "
                        + others.get(0).host()
                        + ", which is not of this cluster, so each gets only a part of the records. Give each cluster its own kafka.properties.group.id";
        if (!found.isEmpty() && !found.equals(strangers)) {
            meters.error(RouteError.GROUP, new BrokerException(found));
        }
        strangers = found;
    }

    private static String prefix(long clusterId) {
        return "skipcast." + Long.toHexString(clusterId) + ".";
    }
}
