package io.skipcast.benchmarks.placement;

import io.skipcast.node.routing.publish.TreeShape;
import io.skipcast.placement.Costs;
import io.skipcast.placement.DecidedBy;
import io.skipcast.placement.LoadReport;
import io.skipcast.placement.Plan;
import io.skipcast.placement.Planner;
import io.skipcast.placement.TopicLoad;
import io.skipcast.placement.TopicPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Brokers that hold nothing but counts of subscribers. They report and move as real ones do. */
final class SimulatedCluster {
    static final int TREE_DEGREE = 2;
    private static final int MAX_PLANS = 20;

    private static final int PUBLISHES_PER_TOPIC = 16;

    /**
     * Delays last until a topic's last subscriber is served, and are averaged by subscriber.
     *
     * @param modelMillis by the paper's formula, which leaves out the publisher's first hop
     * @param treeMillis down the broker's own tree, from a publisher on any broker
     * @param copiesPerPublish that tree's hops, with topics published evenly
     * @param fullest the fullest broker's subscribers against the mean
     */
    record Result(
            double brokersPerTopic, double modelMillis, double treeMillis, double copiesPerPublish, double fullest) {}

    private final List<String> brokers;
    private final Costs costs;
    private final long seed;

    /** By topic, then by broker. */
    private final int[][] held;

    private Plan plan;

    /** Each subscriber starts on a random broker, as behind a load balancer. */
    SimulatedCluster(int size, long[] topicSizes, Costs costs, long seed) {
        this.brokers = IntStream.range(0, size).mapToObj(Integer::toString).toList();
        this.costs = costs;
        this.seed = seed;
        plan = Plan.even(brokers);
        held = new int[topicSizes.length][size];
        SplittableRandom random = new SplittableRandom(seed);
        for (int topic = 0; topic < held.length; topic++) {
            for (long i = 0; i < topicSizes[topic]; i++) {
                held[topic][random.nextInt(size)]++;
            }
        }
    }

    /** Reports, plans and moves until a plan moves nobody. Says how many plans that took. The planner sees {@code planned}. */
    int settle(Planner planner, Costs planned) {
        for (int plans = 1; plans <= MAX_PLANS; plans++) {
            List<LoadReport> reports =
                    IntStream.range(0, brokers.size()).mapToObj(this::report).toList();
            plan = planner.plan(plan, reports, planned);
            if (IntStream.range(0, held.length).mapToLong(this::move).sum() == 0) {
                return plans;
            }
        }
        throw new IllegalStateException(
                "subscribers still move after " + MAX_PLANS + " plans on " + brokers.size() + " brokers");
    }

    /** How many of the topics that the plan names the guard kept together. */
    long guarded() {
        return plan.topics().stream()
                .filter(topic -> topic.decidedBy() == DecidedBy.GUARD)
                .count();
    }

    Result measure() {
        SplittableRandom publishers = new SplittableRandom(seed);
        long[] loads = new long[brokers.size()];
        double width = 0;
        double model = 0;
        double tree = 0;
        double copies = 0;
        long everyone = 0;
        for (int[] seats : held) {
            int[] homes = IntStream.range(0, seats.length)
                    .filter(broker -> seats[broker] > 0)
                    .toArray();
            long subscribers = IntStream.of(seats).sum();
            IntStream.of(homes).forEach(broker -> loads[broker] += seats[broker]);
            everyone += subscribers;
            width += homes.length;
            model += subscribers
                    * costs.delayMillis(homes.length, IntStream.of(seats).max().orElseThrow());
            for (int i = 0; i < PUBLISHES_PER_TOPIC; i++) {
                int origin = publishers.nextInt(brokers.size());
                int[] targets =
                        IntStream.of(homes).filter(broker -> broker != origin).toArray();
                List<TreeShape.Hop> hops = TreeShape.hops(origin, targets, TREE_DEGREE);
                tree += subscribers * lastServedMillis(origin, hops, seats) / PUBLISHES_PER_TOPIC;
                copies += (double) hops.size() / PUBLISHES_PER_TOPIC;
            }
        }
        double fullest = LongStream.of(loads).max().orElseThrow() * (double) loads.length / everyone;
        return new Result(width / held.length, model / everyone, tree / everyone, copies / held.length, fullest);
    }

    /** A broker passes a message on before it serves its own subscribers. */
    private double lastServedMillis(int origin, List<TreeShape.Hop> hops, int[] seats) {
        return hops.stream()
                .mapToDouble(hop -> hop.depth() * costs.hopMillis() + seats[hop.to()] * costs.subscriberMillis())
                .reduce(seats[origin] * costs.subscriberMillis(), Math::max);
    }

    private LoadReport report(int broker) {
        List<TopicLoad> topics = new ArrayList<>();
        for (int topic = 0; topic < held.length; topic++) {
            if (held[topic][broker] > 0) {
                topics.add(new TopicLoad("t" + topic, held[topic][broker], 0));
            }
        }
        return LoadReport.summarise(brokers.get(broker), 0, topics, plan);
    }

    private long move(int topic) {
        TopicPlan placement = plan.placement("t" + topic);
        int[] before = held[topic].clone();
        long moved = 0;
        for (int from = 0; from < before.length; from++) {
            if (before[from] == 0) {
                continue;
            }
            for (Map.Entry<String, Integer> move : placement
                    .moves(brokers.get(from), before[from], before[from])
                    .entrySet()) {
                held[topic][from] -= move.getValue();
                held[topic][Integer.parseInt(move.getKey())] += move.getValue();
                moved += move.getValue();
            }
        }
        return moved;
    }
}
