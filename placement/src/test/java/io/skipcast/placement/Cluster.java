package io.skipcast.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Brokers that hold subscribers, report on them, and carry out plans through the public API alone. */
final class Cluster {
    private final Map<String, Map<String, TopicLoad>> brokers = new TreeMap<>();
    private final Map<String, Integer> unplaced = new HashMap<>();
    private final Planner planner;
    Costs costs;
    Plan plan;

    Cluster(int size, WidthPolicy policy, Costs costs) {
        IntStream.range(0, size).forEach(i -> join("b" + i));
        this.planner = new Planner(policy);
        this.costs = costs;
        this.plan = Plan.even(brokers.keySet());
    }

    void join(String broker) {
        brokers.put(broker, new HashMap<>());
    }

    /** Its subscribers reconnect where the plan says. */
    void kill(String broker) {
        for (TopicLoad load : brokers.remove(broker).values()) {
            arrive(load.topic(), load.subscribers());
        }
    }

    void arrive(String topic, int clients) {
        for (int client = 0; client < clients; client++) {
            add(plan.brokerFor(topic, client, brokers::containsKey).orElseThrow(), topic, 1, 0);
        }
    }

    /** Deals the topics' subscribers to the brokers in turn. */
    Cluster connectInTurn(long[] sizes) {
        List<String> names = List.copyOf(brokers.keySet());
        int next = 0;
        for (int topic = 0; topic < sizes.length; topic++) {
            for (int i = 0; i < Math.min(names.size(), sizes[topic]); i++) {
                int count = (int) ((sizes[topic] + names.size() - 1 - i) / names.size());
                add(names.get((next + i) % names.size()), "t" + topic, count, 0);
            }
            next += (int) sizes[topic];
        }
        return this;
    }

    void add(String broker, String topic, int movable, int pinned) {
        brokers.get(broker).compute(topic, (name, old) -> {
            int all = movable + pinned + (old == null ? 0 : old.subscribers());
            return all == 0 ? null : new TopicLoad(name, all, pinned + (old == null ? 0 : old.pinned()));
        });
    }

    void addUnplaced(String broker, int clients) {
        unplaced.merge(broker, clients, Integer::sum);
    }

    List<LoadReport> reports() {
        return brokers.keySet().stream()
                .map(name -> LoadReport.summarise(
                        name, unplaced.getOrDefault(name, 0), brokers.get(name).values(), plan))
                .toList();
    }

    Plan replan() {
        plan = Plan.decode(planner.plan(plan, reports(), costs).encode());
        return plan;
    }

    /** Plans, makes the given part of each move, and says how many subscribers moved. */
    int step(double part) {
        replan();
        List<Runnable> moves = new ArrayList<>();
        int[] moved = {0};
        brokers.forEach((from, topics) -> topics.forEach((topic, load) -> plan.placement(topic)
                .moves(from, load.subscribers(), load.subscribers() - load.pinned())
                .forEach((to, all) -> {
                    int count = (int) Math.ceil(all * part);
                    moved[0] += count;
                    moves.add(() -> add(from, topic, -count, 0));
                    moves.add(() -> add(to, topic, count, 0));
                })));
        moves.forEach(Runnable::run);
        return moved[0];
    }

    /** Steps until a plan moves nobody, and says how many moved in all. */
    int settle() {
        return settle(1, 8);
    }

    int settle(double part, int maxPlans) {
        int total = 0;
        for (int i = 0; i < maxPlans; i++) {
            int moved = step(part);
            if (moved == 0) {
                return total;
            }
            total += moved;
        }
        throw new AssertionError("subscribers still move after " + maxPlans + " plans");
    }

    List<Integer> loads() {
        return reports().stream().map(LoadReport::subscribers).toList();
    }

    List<Integer> holdings(String topic) {
        return brokers.values().stream()
                .map(topics -> topics.containsKey(topic) ? topics.get(topic).subscribers() : 0)
                .toList();
    }

    /** Every broker is within 10% of the common level, unless its pinned clients alone are above that. */
    void assertEven() {
        List<LoadReport> reports = reports();
        long movable = reports.stream()
                .mapToLong(report -> report.subscribers() - report.pinned())
                .sum();
        double level = Counts.level(
                movable, reports.stream().mapToLong(LoadReport::pinned).toArray());
        for (LoadReport report : reports) {
            assertThat((double) report.subscribers())
                    .as(
                            "%s among %s",
                            report.broker(),
                            reports.stream().map(LoadReport::subscribers).toList())
                    .isBetween(0.9 * level, Math.max(1.1 * level, report.pinned()));
        }
    }
}
