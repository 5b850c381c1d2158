package io.skipcast.node.coordinator;

import io.skipcast.placement.Plan;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** What this broker has measured of the paper's {@code t_c} and {@code t_p}. */
final class CostMeter {
    private static final int HOP_MEMORY = 50;
    private static final int FAN_OUT_MEMORY = 200;
    private static final int MAX_TOPICS = 256;

    /** A topic has a cost of its own after this many turns that served it alone, each to at least this many. */
    private static final int ENOUGH = 8;

    /** A cost is 0 if it has not been measured. */
    record Reading(long hopNanos, long subscriberPicos, Map<String, Long> topicPicos) {}

    private final Deque<Long> roundTrips = new ArrayDeque<>();
    private final Smoothed subscriber = new Smoothed(FAN_OUT_MEMORY);

    /** The least recently timed first. */
    private final Map<String, Smoothed> topics = new LinkedHashMap<>(16, 0.75f, true);

    /** The lower median of the values that have been measured, or 0. */
    static long median(LongStream values) {
        long[] sorted = values.filter(value -> value > 0).sorted().toArray();
        return sorted.length == 0 ? 0 : sorted[(sorted.length - 1) / 2];
    }

    /** The latest round trip to each of the other brokers. */
    void roundTrips(LongStream nanos) {
        long typical = median(nanos);
        if (typical > 0) {
            roundTrips.add(typical);
        }
        if (roundTrips.size() > HOP_MEMORY) {
            roundTrips.removeFirst();
        }
    }

    /** {@code topic} is empty unless the cost is that of one topic which the plan names. */
    void fanOut(String topic, long subscribers, long nanos) {
        double picos = 1_000.0 * nanos / subscribers;
        subscriber.add(picos);
        if (!topic.isEmpty() && subscribers >= ENOUGH) {
            topics.computeIfAbsent(topic, unused -> new Smoothed(FAN_OUT_MEMORY))
                    .add(picos);
            if (topics.size() > MAX_TOPICS) {
                topics.remove(topics.keySet().iterator().next());
            }
        }
    }

    Reading read(Plan plan) {
        topics.keySet().removeIf(topic -> !plan.names(topic));
        Map<String, Long> own = new TreeMap<>();
        topics.forEach((topic, cost) -> {
            if (cost.samples() >= ENOUGH) {
                own.put(topic, cost.value());
            }
        });
        return new Reading(hopNanos(), subscriber.value(), own);
    }

    /**
     * By the quickest of the recent round trips. The others also waited for a busy broker, and a hop that seemed dearer under
     * load would gather topics just when they should be spread.
     */
    private long hopNanos() {
        return roundTrips.stream().mapToLong(Long::longValue).min().orElse(0) / 2;
    }
}
