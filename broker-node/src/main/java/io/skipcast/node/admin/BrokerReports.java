package io.skipcast.node.admin;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.Cluster;
import io.skipcast.node.membership.Member;
import io.skipcast.node.membership.View;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.storage.Storage;
import io.skipcast.node.storage.log.Manifest;
import io.skipcast.node.storage.plan.ShardTable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Each member's version, disk use, lost state and events. It answers whether or not the cluster serves. */
public final class BrokerReports {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerReports.class);
    private static final int REMEMBERED_LOSSES = 10;

    @Tag(73)
    record AskReport() implements Peers.Request<Report> {}

    /** @param losses the latest, since the broker last joined */
    public record Report(
            String name,
            String version,
            long storedBytes,
            long capacityBytes,
            List<Loss> losses,
            List<ClusterEvent> events) {}

    /** A view that went on without some shards, and the brokers that had held them. */
    public record Loss(long view, long atMillis, int sessionShards, int retainedShards, List<String> holders) {}

    /**
     * What the members say.
     *
     * @param silent the members that did not answer in time
     * @param missing the brokers of the last view that a start waits for
     */
    public record Reports(List<Report> brokers, List<String> silent, List<String> missing) {}

    private final String name;
    private final String version;
    private final Peers peers;
    private final Clock clock;
    private final Requests requests;
    private final Cluster cluster;
    private final Storage storage;
    private final EventLog events;
    private final Deque<Loss> losses = new ArrayDeque<>();
    private long lastLossView;

    BrokerReports(
            String name,
            String version,
            Peers peers,
            Clock clock,
            Requests requests,
            Cluster cluster,
            Storage storage,
            EventLog events) {
        this.name = name;
        this.version = version;
        this.peers = peers;
        this.clock = clock;
        this.requests = requests;
        this.cluster = cluster;
        this.storage = storage;
        this.events = events;
        peers.answer(AskReport.class, Lane.CONTROL, Report.class, (from, ask, reply) -> reply.accept(report()));
    }

    public void gather(Consumer<Reports> done) {
        View view = cluster.view();
        if (view == null) {
            done.accept(new Reports(List.of(report()), List.of(), cluster.missing()));
            return;
        }
        requests.askAllBriefly(
                new AskReport(),
                (Map<Long, Report> reports) -> done.accept(new Reports(
                        view.ids().stream()
                                .flatMap(id -> Stream.ofNullable(reports.get(id)))
                                .toList(),
                        view.members().stream()
                                .filter(member -> !reports.containsKey(member.id()))
                                .map(Member::name)
                                .toList(),
                        List.of())));
    }

    /** Logs, and remembers, that the view goes on without these shards. */
    public void lost(List<ShardTable.Row> shards) {
        List<String> holders = shards.stream()
                .flatMap(row -> row.holders().stream())
                .distinct()
                .sorted()
                .toList();
        LOG.error(
                "State is lost: no broker has a whole copy of {} shards of sessions or retained messages. They were held by {}. If one of those comes back with its data directory, what it has is merged in.",
                shards.size(),
                holders);
        int ofSessions = (int) shards.stream()
                .filter(row -> row.slot() == Manifest.Identity.SESSIONS)
                .count();
        lastLossView = peers.viewNumber();
        losses.add(new Loss(peers.viewNumber(), clock.epochMillis(), ofSessions, shards.size() - ofSessions, holders));
        if (losses.size() > REMEMBERED_LOSSES) {
            losses.removeFirst();
        }
    }

    boolean hasLostSince(long view) {
        return lastLossView > view;
    }

    private Report report() {
        return new Report(
                name, version, storage.usedBytes(), storage.capacityBytes(), List.copyOf(losses), events.events());
    }
}
