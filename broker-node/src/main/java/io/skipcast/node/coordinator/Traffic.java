package io.skipcast.node.coordinator;

import io.skipcast.node.routing.publish.PublishSampler;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** This broker's rates, its busiest topics and its latency, in bounded memory. */
public final class Traffic implements PublishSampler.Observer {
    private static final int TRACKED_TOPICS = 512;
    private static final int MAX_TOPIC_CHARS = 1_024;

    /** How quickly a topic's rate forgets. */
    private static final double DECAY_SECONDS = 3;

    private static final double IDLE_PER_SECOND = 0.01;
    private static final long ROLL_MILLIS = 1_000;
    private static final int LATENCY_SAMPLES = 2_048;
    private static final long LATENCY_MILLIS = 10_000;

    /** Each for the last second. */
    public record Rates(long publishes, long deliveries, long linkBytes) {}

    private record Sample(long atMillis, long nanos) {}

    private final Clock clock;
    private final Stats stats;
    private final CoordinatorListener listener;
    private final Deque<Sample> latencies = new ArrayDeque<>();
    private Map<String, Double> sinceRoll = new HashMap<>();
    private Map<String, Double> perSecond = new HashMap<>();
    private long publishes;
    private Rates totals;
    private Rates rates = new Rates(0, 0, 0);
    private long rolledAtMillis;

    public Traffic(Clock clock, Stats stats, CoordinatorListener listener) {
        this.clock = clock;
        this.stats = stats;
        this.listener = listener;
        rolledAtMillis = clock.millis();
        totals = totals();
    }

    /** The keys of the largest values, the largest first. */
    static List<String> top(Map<String, Double> values, int limit) {
        return values.entrySet().stream()
                .sorted(Map.Entry.<String, Double>comparingByValue().reversed().thenComparing(Map.Entry::getKey))
                .limit(limit)
                .map(Map.Entry::getKey)
                .toList();
    }

    @Override
    public void published(String topic, int weight) {
        publishes += weight;
        if (topic.length() <= MAX_TOPIC_CHARS) {
            sinceRoll.merge(topic, (double) weight, Double::sum);
            if (sinceRoll.size() >= 4 * TRACKED_TOPICS) {
                sinceRoll = trimmed(sinceRoll);
            }
        }
    }

    @Override
    public void acknowledged(long nanos) {
        if (latencies.size() == LATENCY_SAMPLES) {
            latencies.removeFirst();
        }
        latencies.add(new Sample(clock.millis(), nanos));
        listener.publishAcknowledged(nanos);
    }

    public void tick() {
        long now = clock.millis();
        if (now - rolledAtMillis < ROLL_MILLIS) {
            return;
        }
        double seconds = (now - rolledAtMillis) / 1_000.0;
        rolledAtMillis = now;
        double kept = StrictMath.exp(-seconds / DECAY_SECONDS);
        perSecond.replaceAll((topic, rate) -> rate * kept);
        sinceRoll.forEach((topic, count) -> perSecond.merge(topic, (1 - kept) * count / seconds, Double::sum));
        sinceRoll.clear();
        perSecond.values().removeIf(rate -> rate < IDLE_PER_SECOND);
        perSecond = trimmed(perSecond);
        Rates before = totals;
        totals = totals();
        rates = new Rates(
                Math.round((totals.publishes - before.publishes) / seconds),
                Math.round((totals.deliveries - before.deliveries) / seconds),
                Math.round((totals.linkBytes - before.linkBytes) / seconds));
    }

    Rates rates() {
        return rates;
    }

    Latency latency() {
        long since = clock.millis() - LATENCY_MILLIS;
        return Latency.of(
                latencies.stream().filter(sample -> sample.atMillis >= since).mapToLong(Sample::nanos));
    }

    List<String> busiest(int limit) {
        return top(perSecond, limit);
    }

    double publishesPerSecond(String topic) {
        return perSecond.getOrDefault(topic, 0.0);
    }

    private Rates totals() {
        return new Rates(publishes, stats.get(Count.MESSAGES_DELIVERED), stats.get(Count.LINK_BYTES_SENT));
    }

    private static Map<String, Double> trimmed(Map<String, Double> values) {
        if (values.size() <= TRACKED_TOPICS) {
            return values;
        }
        Map<String, Double> kept = new HashMap<>();
        top(values, TRACKED_TOPICS).forEach(topic -> kept.put(topic, values.get(topic)));
        return kept;
    }
}
