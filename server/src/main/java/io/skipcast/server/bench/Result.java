package io.skipcast.server.bench;

import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * What a load found. Rates and latencies are of the measured time, and counts of the whole run. A figure that could not
 * be had is null.
 *
 * @param joinsPerSecond the subscribers that came under {@code --churn}
 * @param loadCpuShare how busy the generator's thread was; near 1, it set the pace rather than the broker
 * @param lost deliveries that were due and never came
 * @param unexpected messages that nobody here published, or that reached the wrong subscriber
 * @param failure why the first connection that broke did so
 */
public record Result(
        Setup setup,
        double seconds,
        double publishesPerSecond,
        double deliveriesPerSecond,
        double joinsPerSecond,
        @Nullable Double deliveriesPerCpuSecond,
        @Nullable Double brokerCpuShare,
        double loadCpuShare,
        @Nullable Latency latencyMillis,
        long published,
        long delivered,
        long lost,
        long repeated,
        long reordered,
        long unexpected,
        long unacknowledged,
        long disconnects,
        @Nullable String failure) {
    /** Connecting and subscribing. The memory is the growth of the broker's resident set. */
    public record Setup(
            int connections,
            double connectsPerSecond,
            long subscriptions,
            double subscribesPerSecond,
            @Nullable Long bytesPerConnection) {}

    public record Latency(double p50, double p90, double p99, double p999, double max) {
        static @Nullable Latency of(Histogram nanos) {
            double[] millis = DoubleStream.of(50, 90, 99, 99.9, 100)
                    .map(percentile -> nanos.getValueAtPercentile(percentile) / 1e6)
                    .toArray();
            return nanos.getTotalCount() == 0
                    ? null
                    : new Latency(millis[0], millis[1], millis[2], millis[3], millis[4]);
        }
    }

    /** All that went wrong, in words. */
    public List<String> problems() {
        return Stream.of(
                        lost + " lost",
                        repeated + " repeated",
                        reordered + " reordered",
                        unexpected + " unexpected",
                        unacknowledged + " unacknowledged",
                        disconnects + " disconnected (" + failure + ")")
                .filter(problem -> !problem.startsWith("0 "))
                .toList();
    }
}
