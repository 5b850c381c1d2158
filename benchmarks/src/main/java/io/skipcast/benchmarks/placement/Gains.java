package io.skipcast.benchmarks.placement;

import com.fasterxml.jackson.databind.JsonNode;
import io.skipcast.benchmarks.process.Markdown;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.StreamSupport;

/** The report of {@link PlacedClients}: what placement gained in each case, and what decided it. */
final class Gains {
    /** One point of the range. */
    record Case(int delayMillis, double skew, int publishesPerSecond) {}

    /** One way of seating the subscribers, in one case. */
    record Figures(Crowd.Window window, double cpuSeconds, long linkBytes, double brokersPerTopic) {
        double cpuMicrosPerDelivery() {
            return 1e6 * cpuSeconds / window.latencyMicros().getTotalCount();
        }

        double linkBytesPerPublish() {
            return (double) linkBytes / window.publishes();
        }

        double latencyMillis(double percentile) {
            return window.latencyMicros().getValueAtPercentile(percentile) / 1e3;
        }

        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT,
                    "%.1f µs a delivery, %,.0f bytes a publish, p99 %.1f ms",
                    cpuMicrosPerDelivery(),
                    linkBytesPerPublish(),
                    latencyMillis(99));
        }
    }

    private final Markdown gains = new Markdown(
            "Delay, ms",
            "Skew",
            "Publishes a second",
            "CPU per delivery, µs",
            "Link bytes per publish",
            "Median, ms",
            "p99, ms");
    private final Markdown decisions = new Markdown(
            "Delay, ms",
            "Skew",
            "Publishes a second",
            "t_c, ms",
            "t_p, µs",
            "p*",
            "Under p*",
            "Guarded",
            "Distributed",
            "Brokers per topic",
            "Moves");

    /** {@code overview} is the admin API's, at the end of the placed window. */
    void add(Case point, Figures roundRobin, Figures placed, JsonNode overview) {
        gains.row(
                point.delayMillis,
                point.skew,
                point.publishesPerSecond,
                pair("%.1f", roundRobin, placed, Figures::cpuMicrosPerDelivery),
                pair("%,.0f", roundRobin, placed, Figures::linkBytesPerPublish),
                pair("%.1f", roundRobin, placed, figures -> figures.latencyMillis(50)),
                pair("%.1f", roundRobin, placed, figures -> figures.latencyMillis(99)));
        JsonNode model = overview.path("model");
        decisions.row(
                point.delayMillis,
                point.skew,
                point.publishesPerSecond,
                model.at("/hop/picos").asDouble() / 1e9,
                model.at("/subscriber/picos").asDouble() / 1e6,
                String.format(Locale.ROOT, "%.2g", model.path("threshold").asDouble()),
                topics(overview, "aggregated", "threshold"),
                topics(overview, "aggregated", "guard"),
                topics(overview, "distributed", "threshold"),
                pair("%.2f", roundRobin, placed, Figures::brokersPerTopic),
                placed.window.moves());
    }

    @Override
    public String toString() {
        return "Each pair is round-robin → placed.\n\n" + gains + "\n" + decisions;
    }

    private static String pair(String format, Figures roundRobin, Figures placed, ToDoubleFunction<Figures> figure) {
        return String.format(
                Locale.ROOT, format + " → " + format, figure.applyAsDouble(roundRobin), figure.applyAsDouble(placed));
    }

    private static long topics(JsonNode overview, String mode, String decidedBy) {
        return StreamSupport.stream(overview.path("largest").spliterator(), false)
                .filter(topic -> topic.path("mode").asText().equals(mode)
                        && topic.path("decidedBy").asText().equals(decidedBy))
                .count();
    }
}
