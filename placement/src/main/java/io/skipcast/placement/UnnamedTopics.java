package io.skipcast.placement;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The movable subscribers of all the topics that a plan does not name. Only the hash weights steer them. */
final class UnnamedTopics {
    /** Below this part of one broker's load, they are not worth steering. */
    private static final double NEGLIGIBLE = 0.02;

    private static final double CHANCE_DEVIATIONS = 4;

    private final List<String> brokers;
    private final boolean steerable;
    private final long[] weights;
    private final long[] expected;
    private final long[] start;
    private final long[] shifted;

    /**
     * @param held how many sit on each broker now
     * @param topicSize about the size of the largest of these topics
     */
    UnnamedTopics(List<String> brokers, long[] held, long topicSize, double unit, Plan last) {
        long total = Counts.sum(held);
        this.brokers = brokers;
        steerable = total > NEGLIGIBLE * unit;
        weights = inheritedWeights(brokers, steerable ? last.weights() : Map.of());
        expected = Counts.apportion(total, weights);
        shifted = new long[held.length];
        // A gap that chance explains is how the hash really falls. A wider one is subscribers still on their way.
        boolean settled = last.version() > 0
                && last.weights().keySet().equals(Set.copyOf(brokers))
                && IntStream.range(0, held.length)
                        .allMatch(b -> Math.abs(held[b] - expected[b])
                                <= CHANCE_DEVIATIONS * Math.sqrt((expected[b] + 1.0) * topicSize));
        start = settled ? held : expected;
    }

    private static long[] inheritedWeights(List<String> brokers, Map<String, Integer> last) {
        long mean = Math.round(brokers.stream()
                .filter(last::containsKey)
                .mapToInt(broker -> last.getOrDefault(broker, 0))
                .average()
                .orElse(0));
        return brokers.stream()
                .mapToLong(broker -> mean == 0 ? Plan.EVEN_WEIGHT : last.getOrDefault(broker, (int) mean))
                .toArray();
    }

    long load(int broker) {
        return start[broker] + shifted[broker];
    }

    long steerableLoad(int broker) {
        return steerable ? load(broker) : 0;
    }

    void shift(int from, int to, long count) {
        shifted[from] -= count;
        shifted[to] += count;
    }

    /** The last plan's weights exactly, unless load was shifted: any change rehashes some topics. */
    Map<String, Integer> weights() {
        long[] result = weights;
        if (LongStream.of(shifted).anyMatch(count -> count != 0)) {
            long[] wanted = new long[weights.length];
            Arrays.setAll(wanted, b -> load(b) == 0 ? 0 : Math.max(1, expected[b] + shifted[b]));
            result = Counts.apportion((long) Plan.EVEN_WEIGHT * weights.length, wanted);
        }
        Map<String, Integer> byBroker = new HashMap<>();
        for (int b = 0; b < result.length; b++) {
            byBroker.put(brokers.get(b), (int) result[b]);
        }
        return byBroker;
    }
}
