package io.skipcast.placement;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Compares ways of placing a given load, without a cluster. */
public final class WhatIf {
    public static final int MAX_BROKERS = 4096;
    public static final int MAX_TOPICS = 10_000_000;

    private record Spread(long brokers, long largestShare) {}

    private final DelayModel model;
    /** Largest first. A topic's position is its name. */
    private final long[] sizes;

    /** @param topicSizes each topic's subscribers; empty topics are left out */
    public WhatIf(int brokers, Costs costs, long[] topicSizes) {
        this(brokers, costs, topicSizes, DelayModel.DEFAULT_UNIT_FLOOR);
    }

    public WhatIf(int brokers, Costs costs, long[] topicSizes, int unitFloor) {
        Checks.that(brokers <= MAX_BROKERS, "at most %d brokers can be compared, not %d", MAX_BROKERS, brokers);
        Checks.that(
                topicSizes.length <= MAX_TOPICS,
                "at most %d topics can be compared, not %d",
                MAX_TOPICS,
                topicSizes.length);
        Checks.that(LongStream.of(topicSizes).allMatch(size -> size >= 0), "a topic's size is negative");
        double total = LongStream.of(topicSizes).asDoubleStream().sum();
        Checks.that(
                total >= 1 && total <= Integer.MAX_VALUE,
                "the topics need 1 to %d subscribers in all, not %.0f",
                Integer.MAX_VALUE,
                total);
        sizes = LongStream.of(topicSizes)
                .filter(size -> size > 0)
                .map(size -> -size)
                .sorted()
                .map(size -> -size)
                .toArray();
        model = new DelayModel(costs, brokers, (long) total, unitFloor);
    }

    /** Topic sizes in proportion to {@code 1 / rank^exponent}, which add up to {@code subscribers}. */
    public static long[] zipf(int topics, long subscribers, double exponent) {
        Checks.that(topics >= 1 && topics <= MAX_TOPICS, "a Zipf law needs 1 to %d topics, not %d", MAX_TOPICS, topics);
        Checks.that(subscribers >= 0, "subscribers must not be negative: %d", subscribers);
        Checks.that(exponent >= 0 && Double.isFinite(exponent), "a Zipf exponent must be 0 or more, not %s", exponent);
        long[] weights = new long[topics];
        Arrays.setAll(weights, i -> Math.round(0x1p39 / StrictMath.pow(i + 1, exponent)));
        return Counts.apportion(subscribers, weights);
    }

    public DelayModel model() {
        return model;
    }

    /** {@link #random} under the key "random", then {@link #planned} for each standard policy under its label. */
    public Map<String, Outcome> compare() {
        Map<String, Outcome> outcomes = new LinkedHashMap<>();
        outcomes.put("random", random());
        for (StandardPolicy policy : StandardPolicy.values()) {
            outcomes.put(policy.label(), planned(policy));
        }
        return Collections.unmodifiableMap(outcomes);
    }

    /** A load balancer: each topic is shared evenly by as many brokers as its subscribers are expected to hit. */
    public Outcome random() {
        int brokers = model.brokers();
        return outcome(topic -> evenly(topic, Math.round(brokers * (1 - Math.pow(1 - 1.0 / brokers, sizes[topic])))));
    }

    /** Every topic at exactly the policy's width, as if brokers had no limits. */
    public Outcome ideal(WidthPolicy policy) {
        return outcome(topic -> evenly(
                topic,
                Hysteresis.decide(policy, name(topic), sizes[topic], model, null)
                        .width()));
    }

    /** What the planner makes of the policy, starting from subscribers that connected in turn. */
    public Outcome planned(WidthPolicy policy) {
        Plan plan = plan(policy);
        return outcome(topic -> {
            if (!plan.names(name(topic))) {
                return evenly(topic, 1);
            }
            int[] targets = plan.placement(name(topic)).shares().stream()
                    .mapToInt(Share::target)
                    .filter(target -> target > 0)
                    .toArray();
            return new Spread(targets.length, IntStream.of(targets).max().orElseThrow());
        });
    }

    /** The plan behind {@link #planned}. Brokers are named "b0", "b1"…, and topics "t0", "t1"…, largest first. */
    public Plan plan(WidthPolicy policy) {
        List<LoadReport> reports = IntStream.range(0, model.brokers())
                .mapToObj(this::roundRobinReport)
                .toList();
        return new Planner(policy, model.unitFloor()).plan(null, reports, model.costs());
    }

    private LoadReport roundRobinReport(int broker) {
        List<TopicLoad> topics = new ArrayList<>();
        long connected = 0;
        for (int topic = 0; topic < Math.min(sizes.length, Plan.MAX_TOPICS); topic++) {
            int held = dealtTo(broker, connected + sizes[topic]) - dealtTo(broker, connected);
            connected += sizes[topic];
            if (held > 0) {
                topics.add(new TopicLoad(name(topic), held, 0));
            }
        }
        return new LoadReport("b" + broker, dealtTo(broker, model.allSubscribers()), 0, topics);
    }

    private int dealtTo(int broker, long connections) {
        return (int) ((connections + model.brokers() - 1 - broker) / model.brokers());
    }

    private Spread evenly(int topic, long brokers) {
        return new Spread(brokers, (sizes[topic] + brokers - 1) / brokers);
    }

    private Outcome outcome(Function<Integer, Spread> spreadOfTopic) {
        double brokers = 0;
        double byTopic = 0;
        double bySubscriber = 0;
        double worst = 0;
        for (int topic = 0; topic < sizes.length; topic++) {
            Spread spread = spreadOfTopic.apply(topic);
            double delay = model.costs().delayMillis(spread.brokers(), spread.largestShare());
            brokers += spread.brokers();
            byTopic += delay;
            bySubscriber += delay * sizes[topic];
            worst = Math.max(worst, delay);
        }
        double perTopic = brokers / sizes.length;
        // One time in n, a given broker of the topic is the publisher's own and needs no copy.
        double copies = perTopic * (1 - 1.0 / model.brokers());
        return new Outcome(perTopic, byTopic / sizes.length, bySubscriber / model.allSubscribers(), worst, copies);
    }

    private static String name(int topic) {
        return "t" + topic;
    }
}
