package io.skipcast.server.cli;

import io.skipcast.placement.Costs;
import io.skipcast.placement.WhatIf;
import io.skipcast.server.chart.Chart;
import io.skipcast.server.plan.Comparison;
import io.skipcast.server.plan.TopicSizes;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "plan",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = {
            "Compare the placement policies on a load, without a cluster.",
            "Topic sizes come from a CSV file or a Zipf law. The figures are the delay model's, not timings."
        })
final class PlanCommand extends Subcommand {
    @Option(names = "--brokers", paramLabel = "N", description = "Brokers in the cluster (default: 16).")
    private int brokers = 16;

    @Option(names = "--hop-latency", paramLabel = "TIME", description = "One hop between brokers (default: 1ms).")
    private Duration hopLatency = Duration.ofMillis(1);

    @Option(names = "--subscriber-cost", paramLabel = "TIME", description = "Serving one subscriber (default: 1us).")
    private Duration subscriberCost = Duration.ofNanos(1000);

    @Option(
            names = "--csv",
            paramLabel = "FILE",
            description = "A line for each topic, with its number of subscribers.")
    private @Nullable Path csv;

    @Option(
            names = "--column",
            paramLabel = "NAME",
            description = "The file's column of subscribers, by heading or position.")
    private @Nullable String column;

    @Option(names = "--topics", paramLabel = "N", description = "Topics of the Zipf law (default: 1000).")
    private @Nullable Integer topics;

    @Option(names = "--subscribers", paramLabel = "N", description = "Its subscribers in all (default: 160000).")
    private @Nullable Integer subscribers;

    @Option(names = "--zipf", paramLabel = "EXPONENT", description = "Its exponent (default: 1).")
    private @Nullable Double exponent;

    @Option(names = "--svg", paramLabel = "FILE", description = "Draw the result into this file too.")
    private @Nullable Path svg;

    @Mixin
    private Output output = new Output();

    @Override
    void run(Terminal terminal) {
        Comparison comparison;
        try {
            comparison = Comparison.of(brokers, new Costs(millis(hopLatency), millis(subscriberCost)), sizes(terminal));
        } catch (IllegalArgumentException | IOException e) {
            throw Failure.usage(String.valueOf(e.getMessage()));
        }
        if (svg != null) {
            try {
                Files.writeString(svg, comparison.svg());
            } catch (IOException e) {
                throw new Failure(
                        "cannot write " + svg + "; name a file in a folder that exists and that you may write to");
            }
        }
        output.show(terminal, comparison, () -> describe(comparison));
    }

    private long[] sizes(Terminal terminal) throws IOException {
        if (csv != null ? topics != null || subscribers != null || exponent != null : column != null) {
            throw Failure.usage("give either --csv (and --column), or --topics, --subscribers and --zipf");
        }
        if (csv != null) {
            return TopicSizes.read(
                    csv, column, note -> terminal.err().println("skipcast: " + Terminal.printable(note)));
        }
        return WhatIf.zipf(
                Objects.requireNonNullElse(topics, 1000),
                Objects.requireNonNullElse(subscribers, 160_000),
                Objects.requireNonNullElse(exponent, 1.0));
    }

    private static String describe(Comparison comparison) {
        Table table =
                new Table("POLICY", "BROKERS/TOPIC", "COPIES/PUBLISH", "MS BY TOPIC", "MS BY SUBSCRIBER", "WORST MS");
        comparison
                .policies()
                .forEach((name, outcome) -> table.row(
                        name,
                        decimals(2, outcome.brokersPerTopic()),
                        decimals(2, outcome.copiesPerPublish()),
                        decimals(3, outcome.meanDelayByTopicMillis()),
                        decimals(3, outcome.meanDelayBySubscriberMillis()),
                        decimals(3, outcome.worstDelayMillis())));
        String threshold = comparison.threshold() == 1
                ? "Threshold: 1. At these costs, aggregating a topic is always faster."
                : String.format(
                        Locale.ROOT,
                        "Threshold: %s of all subscribers. Topics over it: %,d.",
                        Chart.number(comparison.threshold()),
                        comparison.topicsOverThreshold());
        return "%s.%n%s%n%n%s".formatted(comparison.summary(), threshold, table);
    }

    private static String decimals(int places, double value) {
        return String.format(Locale.ROOT, "%8s", new BigDecimal(value).setScale(places, RoundingMode.HALF_EVEN));
    }

    private static double millis(Duration time) {
        return time.toNanos() / 1e6;
    }
}
