package io.skipcast.node.coordinator;

import io.skipcast.placement.Costs;
import io.skipcast.placement.Plan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * The costs that a plan was made with. The threshold is exponential in them, so a measured cost is replaced only once
 * the brokers' median has moved well away from it.
 *
 * @param hop the paper's {@code t_c}
 * @param subscriber the paper's {@code t_p}
 * @param topicPicos {@code t_p} for the topics that have their own
 */
record DelayCosts(Cost hop, Cost subscriber, Map<String, Long> topicPicos) {
    /** The paper's example stands in until something has been measured. */
    static final DelayCosts ASSUMED = new DelayCosts(
            Cost.assumed(Costs.PAPER.hopMillis()), Cost.assumed(Costs.PAPER.subscriberMillis()), Map.of());

    private static final double DEAD_BAND = 1.25;

    /** There is a reading from each broker that takes clients. A pinned {@code t_c} is used as it is. */
    DelayCosts next(List<CostMeter.Reading> readings, PlacementOptions options, int treeDegree) {
        long linkPicos = CostMeter.median(readings.stream().mapToLong(reading -> 1_000 * reading.hopNanos()));
        long hopPicos = Math.round(linkPicos * TreeCost.hopsPerDoubling(readings.size(), treeDegree));
        long subscriberPicos = CostMeter.median(readings.stream().mapToLong(CostMeter.Reading::subscriberPicos));
        return new DelayCosts(
                next(hop, hopPicos, options.hopNanos()),
                next(subscriber, subscriberPicos, options.subscriberNanos()),
                options.subscriberNanos() == PlacementOptions.MEASURE ? nextByTopic(readings) : Map.of());
    }

    Costs costs() {
        return new Costs(hop.millis(), subscriber.millis());
    }

    Map<String, Double> topicMillis() {
        Map<String, Double> millis = new HashMap<>();
        topicPicos.forEach((topic, picos) -> millis.put(topic, picos / Cost.PICOS_PER_MILLI));
        return millis;
    }

    private Map<String, Long> nextByTopic(List<CostMeter.Reading> readings) {
        Map<String, LongStream.Builder> measured = new TreeMap<>();
        readings.forEach(reading -> reading.topicPicos()
                .forEach((topic, picos) -> measured.computeIfAbsent(topic, unused -> LongStream.builder())
                        .add(picos)));
        Map<String, Long> next = new TreeMap<>();
        measured.entrySet().stream().limit(Plan.MAX_TOPICS).forEach(topic -> {
            long picos = CostMeter.median(topic.getValue().build());
            next.put(topic.getKey(), steadied(topicPicos.getOrDefault(topic.getKey(), picos), picos));
        });
        return next;
    }

    private static Cost next(Cost last, long measuredPicos, long pinnedNanos) {
        if (pinnedNanos != PlacementOptions.MEASURE) {
            return new Cost(1_000 * pinnedNanos, Cost.Source.PINNED);
        } else if (measuredPicos == 0) {
            return last;
        }
        boolean comparable = last.source() == Cost.Source.MEASURED;
        return new Cost(comparable ? steadied(last.picos(), measuredPicos) : measuredPicos, Cost.Source.MEASURED);
    }

    private static long steadied(long last, long measured) {
        return measured > last * DEAD_BAND || measured * DEAD_BAND < last ? measured : last;
    }
}
