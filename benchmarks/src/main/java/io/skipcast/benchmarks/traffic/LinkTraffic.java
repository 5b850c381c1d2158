package io.skipcast.benchmarks.traffic;

import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Counts bytes, so it needs no quiet machine. */
@Command(
        name = "link-traffic",
        mixinStandardHelpOptions = true,
        description =
                "Counts the bytes between 4 brokers with 2,000 SDK subscribers on 100 Zipf topics, with round-robin "
                        + "connections and with placement. Fails unless placement at the paper's costs halves them.")
public final class LinkTraffic implements Callable<Integer> {
    private static final int MAX_PAYLOAD_BYTES = 16_384;

    @Option(
            names = "--payload",
            paramLabel = "BYTES",
            description = "The size of a message (default: ${DEFAULT-VALUE}).")
    private int payloadBytes = 256;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new LinkTraffic()).execute(arguments));
    }

    @Override
    public Integer call() throws InterruptedException {
        if (payloadBytes < 0 || payloadBytes > MAX_PAYLOAD_BYTES) {
            System.err.println("--payload is from 0 to " + MAX_PAYLOAD_BYTES + ", not " + payloadBytes);
            return CommandLine.ExitCode.USAGE;
        }
        System.out.println(
                "| Connections | Bytes between brokers | Per publish | Against round-robin | Brokers per topic "
                        + "| Subscribers per broker | Moves | Delivered |\n|---|---|---|---|---|---|---|---|");
        Trial.Result baseline = run(Trial.Seating.ROUND_ROBIN);
        print("Round-robin", baseline, baseline);
        Trial.Result pinned = run(Trial.Seating.PAPER_COSTS);
        print("Placed, the paper's costs", pinned, baseline);
        print("Placed, measured costs", run(Trial.Seating.MEASURED_COSTS), baseline);
        return pinned.deliveredShare() == 1 && 2 * pinned.linkBytes() <= baseline.linkBytes() ? 0 : 1;
    }

    private Trial.Result run(Trial.Seating seating) throws InterruptedException {
        try (Trial trial = new Trial(seating, payloadBytes)) {
            return trial.run();
        }
    }

    private static void print(String name, Trial.Result result, Trial.Result baseline) {
        System.out.printf(
                Locale.ROOT,
                "| %s | %,d | %.0f | %.0f%% | %.2f | %s | %d | %.2f%% |%n",
                name,
                result.linkBytes(),
                (double) result.linkBytes() / result.publishes(),
                100.0 * result.linkBytes() / baseline.linkBytes(),
                result.brokersPerTopic(),
                result.subscribersPerBroker(),
                result.moves(),
                100 * result.deliveredShare());
    }
}
