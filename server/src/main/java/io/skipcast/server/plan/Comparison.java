package io.skipcast.server.plan;

import io.skipcast.placement.Costs;
import io.skipcast.placement.DelayModel;
import io.skipcast.placement.Outcome;
import io.skipcast.placement.WhatIf;
import io.skipcast.server.chart.Chart;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Each way of placing one load, by the delay model.
 *
 * @param threshold the popularity from which distributing is faster, or 1 where it never is
 * @param policies by name, after "random", which is what a load balancer does
 */
public record Comparison(
        int brokers,
        long topics,
        long subscribers,
        Costs costs,
        double threshold,
        long topicsOverThreshold,
        Map<String, Outcome> policies) {
    private static final String DEFAULT_POLICY = "threshold";
    private static final int CURVE_POINTS = 120;

    /** @throws IllegalArgumentException if the load is empty or too large */
    public static Comparison of(int brokers, Costs costs, long[] topicSizes) {
        WhatIf whatIf = new WhatIf(brokers, costs, topicSizes);
        DelayModel model = whatIf.model();
        double threshold = model.threshold();
        return new Comparison(
                brokers,
                LongStream.of(topicSizes).filter(size -> size > 0).count(),
                model.allSubscribers(),
                costs,
                threshold,
                LongStream.of(topicSizes)
                        .filter(size -> model.popularity(size) > threshold)
                        .count(),
                whatIf.compare());
    }

    public String summary() {
        return String.format(
                Locale.ROOT,
                "%,d subscribers on %,d topics and %,d brokers, at %s ms a hop and %s ms a subscriber",
                subscribers,
                topics,
                brokers,
                Chart.number(costs.hopMillis()),
                Chart.number(costs.subscriberMillis()));
    }

    public String svg() {
        return Chart.svg(
                summary(),
                2,
                curve(),
                bars("Traffic: copies between brokers per publish", Outcome::copiesPerPublish),
                bars("Mean delay by subscriber (ms)", Outcome::meanDelayBySubscriberMillis),
                bars("Mean delay by topic (ms)", Outcome::meanDelayByTopicMillis));
    }

    private Chart curve() {
        DelayModel model = new DelayModel(costs, brokers, subscribers, DelayModel.DEFAULT_UNIT_FLOOR);
        double least = Math.min(0.1, 1.0 / subscribers);
        double[] popularities = IntStream.rangeClosed(0, CURVE_POINTS)
                .mapToDouble(i -> Math.pow(least, (double) i / CURVE_POINTS))
                .toArray();
        Chart chart = new Chart("What distributing a topic saves, before the guard")
                .logX("the topic's share of all subscribers")
                .y("aggregated less distributed delay (ms)")
                .line(
                        "saving",
                        popularities,
                        DoubleStream.of(popularities)
                                .map(model::differenceMillis)
                                .toArray());
        return threshold >= least && threshold < 1
                ? chart.mark("threshold " + Chart.number(threshold), threshold)
                : chart;
    }

    private Chart bars(String title, ToDoubleFunction<Outcome> figure) {
        Chart chart = new Chart(title);
        policies.forEach(
                (name, outcome) -> chart.bar(name, figure.applyAsDouble(outcome), name.equals(DEFAULT_POLICY)));
        return chart;
    }
}
