package io.skipcast.node.coordinator;

import io.skipcast.node.membership.Cluster;
import io.skipcast.node.membership.Member;
import io.skipcast.node.membership.View;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.routing.Router;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.session.Relocation;
import io.skipcast.node.session.TopicCounts;
import io.skipcast.node.stats.Stats;
import io.skipcast.placement.LoadReport;
import io.skipcast.placement.Plan;
import io.skipcast.placement.TopicLoad;
import io.skipcast.placement.TopicPlan;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Assembles this package, and plays the part that every broker has: it reports its load, and follows the plan. */
public final class Coordinator {

    private final Member self;
    private final Peers peers;
    private final Clock clock;
    private final Cluster cluster;
    private final TopicCounts topicCounts;
    private final CoordinatorListener listener;
    private final CostMeter costs = new CostMeter();
    private final Leader leader;
    private final Mover mover;
    private @Nullable VersionedPlan versionedPlan;
    private @Nullable Plan plan;
    private PlacementLookup lookup;
    private long lastReportedArrival;
    private long measuredAtMillis;

    public Coordinator(
            Member self,
            Peers peers,
            Clock clock,
            Stats stats,
            Cluster cluster,
            Router router,
            Relocation relocation,
            PlacementOptions options,
            CoordinatorListener listener) {
        this.self = self;
        this.peers = peers;
        this.clock = clock;
        this.cluster = cluster;
        this.topicCounts = relocation.topicCounts();
        this.listener = listener;
        measuredAtMillis = clock.millis();
        leader = new Leader(peers, clock, stats, options, router.treeDegree());
        mover = new Mover(self, relocation, options.movesPerSecond(), measuredAtMillis);
        lookup = new PlacementLookup(null, Map.of(), self.name());
        peers.answer(
                Leader.Poll.class,
                Lane.CONTROL,
                Leader.Report.class,
                (from, poll, reply) -> reply.accept(report(poll)));
        peers.on(VersionedPlan.class, Lane.CONTROL, (from, next) -> follow(next));
    }

    public PlacementLookup lookup() {
        return lookup;
    }

    /** The address to which a client that is connecting should go instead, or empty if it may stay. */
    public String referral(ConnectRequest request) {
        if (request.placementTopic().isEmpty() || request.stay()) {
            return "";
        }
        return elsewhere(request, lookup.admit(request.placementTopic(), Plan.clientHash(request.clientId())));
    }

    /** The address for an opted-in client of this broker as it drains, or empty if there is none. */
    public String refuge(ConnectRequest request) {
        if (lookup.open().containsKey(self.name())) {
            refreshLookup();
        }
        return elsewhere(request, lookup.home(request.placementTopic(), Plan.clientHash(request.clientId())));
    }

    /** An event loop took this long to serve so many subscribers; of one topic, unless that is empty. */
    public void fanOutMeasured(String topic, long subscribers, long nanos) {
        costs.fanOut(lookup.plan().names(topic) ? topic : "", subscribers, nanos);
    }

    public void installed() {
        leader.installed();
        mover.stop();
        refreshLookup();
    }

    public void tick() {
        long now = clock.millis();
        refreshLookup();
        if (!cluster.serving()) {
            return;
        }
        if (now - measuredAtMillis >= Cluster.ROUND_TRIP_INTERVAL_MILLIS) {
            measuredAtMillis = now;
            costs.roundTrips(peers.others().stream().mapToLong(cluster::roundTripNanos));
        }
        Member elected = cluster.election().leader();
        if (elected != null && elected.id() == self.id()) {
            leader.lead(versionedPlan, lookup.open());
        }
        if (!cluster.draining(self.id())) {
            mover.tick(lookup, now);
        }
    }

    @Nullable
    VersionedPlan versionedPlan() {
        return versionedPlan;
    }

    private String elsewhere(ConnectRequest request, Optional<Member> broker) {
        return broker.map(target -> ServerReference.of(request, self, target)).orElse("");
    }

    private Leader.Report report(Leader.Poll poll) {
        lastReportedArrival = topicCounts.arrivals();
        return new Leader.Report(
                load(lookup.plan()).encode(),
                costs.read(lookup.plan()),
                Optional.ofNullable(versionedPlan).filter(held -> held.version() > poll.knownVersion()));
    }

    /** Looks only at the topics that could be listed, however many the broker has. */
    private LoadReport load(Plan current) {
        CharsetEncoder utf8 = StandardCharsets.UTF_8.newEncoder();
        List<TopicLoad> candidates = Stream.concat(
                        current.topics().stream().map(TopicPlan::topic).map(topicCounts::find),
                        topicCounts.largest(LoadReport.MAX_TOPICS).stream())
                .filter(Objects::nonNull)
                .distinct()
                // A name from the embedding application may hold half of a surrogate pair, which no report can carry.
                .filter(topicClients -> utf8.canEncode(topicClients.topic()))
                .map(topicClients ->
                        new TopicLoad(topicClients.topic(), topicClients.subscribers(), topicClients.pinned()))
                .toList();
        List<TopicLoad> listed =
                LoadReport.summarise(self.name(), 0, candidates, current).topics();
        return new LoadReport(self.name(), topicCounts.subscribers(), topicCounts.pinned(), listed);
    }

    private void follow(VersionedPlan next) {
        plan = next.decoded();
        versionedPlan = next;
        publishDirectory(openBrokers());
        mover.follow(lookup.plan(), lastReportedArrival);
    }

    private void refreshLookup() {
        Map<String, Member> open = openBrokers();
        if (!open.equals(lookup.open())) {
            publishDirectory(open);
        }
    }

    private void publishDirectory(Map<String, Member> open) {
        lookup = new PlacementLookup(plan, open, self.name());
        listener.lookupChanged(lookup);
    }

    /** An embedded broker may have no port for clients. It is planned for only if no other has one. */
    private Map<String, Member> openBrokers() {
        View view = cluster.view();
        Map<String, Member> reachable = new TreeMap<>();
        Map<String, Member> portless = new TreeMap<>();
        for (Member member : view == null ? List.<Member>of() : view.members()) {
            if (!cluster.draining(member.id())) {
                boolean hasPort =
                        !member.mqtt().isEmpty() || !member.websocket().isEmpty();
                (hasPort ? reachable : portless).put(member.name(), member);
            }
        }
        return reachable.isEmpty() ? portless : reachable;
    }
}
