package io.skipcast.node.coordinator;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.Member;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.skipcast.placement.LoadReport;
import io.skipcast.placement.Plan;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The leader's part: it polls every broker, plans, and publishes the plan. It remembers nothing that its successor would
 * need, because each poll also fetches the latest plan that any broker holds. A new view cancels a poll and drops a plan
 * that is on its way, so a deposed leader is not heard.
 */
final class Leader {
    private static final Logger LOG = LoggerFactory.getLogger(Leader.class);

    @Tag(40)
    record Poll(long knownVersion) implements Peers.Request<Report> {}

    /** {@code newer} is the broker's own plan, if the leader's is older. */
    record Report(byte[] load, CostMeter.Reading costs, Optional<VersionedPlan> newer) {}

    private final Peers peers;
    private final Clock clock;
    private final Stats stats;
    private final PlacementOptions options;
    private final int treeDegree;
    private Map<String, Member> plannedFor = Map.of();
    private long dueAtMillis;
    private boolean polling;
    private boolean failing;

    Leader(Peers peers, Clock clock, Stats stats, PlacementOptions options, int treeDegree) {
        this.peers = peers;
        this.clock = clock;
        this.stats = stats;
        this.options = options;
        this.treeDegree = treeDegree;
    }

    void installed() {
        polling = false;
        plannedFor = Map.of();
    }

    /** Plans when it is time to, and at once when the brokers that take clients have changed. */
    void lead(@Nullable VersionedPlan known, Map<String, Member> open) {
        if (polling || open.isEmpty() || (open.equals(plannedFor) && clock.millis() < dueAtMillis)) {
            return;
        }
        polling = true;
        plannedFor = open;
        peers.askEach(peers.members(), new Poll(known == null ? 0 : known.version()), (Map<Long, Report> reports) -> {
            polling = false;
            dueAtMillis = clock.millis() + options.intervalMillis();
            VersionedPlan latest = Stream.concat(
                            Stream.ofNullable(known),
                            reports.values().stream().flatMap(report -> report.newer.stream()))
                    .max(Comparator.comparingLong(VersionedPlan::version))
                    .orElse(null);
            tryToPublish(
                    latest,
                    open.values().stream()
                            .map(broker -> Objects.requireNonNull(reports.get(broker.id())))
                            .toList());
        });
    }

    /** Placement only optimises, so a fault in planning must not take the leader down, and each successor after it. */
    private void tryToPublish(@Nullable VersionedPlan last, List<Report> reports) {
        try {
            publish(last, reports);
            failing = false;
        } catch (RuntimeException e) {
            if (!failing) {
                LOG.error("Could not make a placement plan, so the last one stays in force", e);
            }
            failing = true;
        }
    }

    private void publish(@Nullable VersionedPlan last, List<Report> reports) {
        DelayCosts delayCosts = (last == null ? DelayCosts.ASSUMED : last.delayCosts())
                .next(reports.stream().map(Report::costs).toList(), options, treeDegree);
        Plan plan = options.planner()
                .plan(
                        last == null ? null : last.decoded(),
                        reports.stream()
                                .map(report -> LoadReport.decode(report.load))
                                .toList(),
                        delayCosts.costs(),
                        delayCosts.topicMillis());
        stats.add(Count.PLANS_MADE, 1);
        peers.tellAll(new VersionedPlan(
                plan.version(), plan.encode(), delayCosts, options.planner().unitFloor()));
    }
}
