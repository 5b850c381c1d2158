package io.skipcast.server.cli;

import io.skipcast.server.bench.Load;
import io.skipcast.server.bench.Result;
import io.skipcast.server.bench.Target;
import io.skipcast.server.bench.Workload;
import java.io.IOException;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "bench",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = {
            "Put load on any MQTT broker, and check every delivery.",
            "It fails if a message is lost, repeated or reordered, or a connection breaks."
        },
        footer = {
            "",
            "Fan-out:  skipcast bench -s 1000 -w 100",
            "Pairs:    skipcast bench -p 500 -s 500 -t 500 -q 1",
            "Latency:  skipcast bench -s 1000 -r 20"
        })
final class BenchCommand extends Subcommand {
    @Mixin
    private Target target = new Target();

    @Mixin
    private Workload workload = new Workload();

    @Mixin
    private Output output = new Output();

    @Override
    void run(Terminal terminal) {
        try (Load load = open(terminal)) {
            Result result = load.run();
            output.show(terminal, result, () -> describe(result));
            if (!result.problems().isEmpty()) {
                throw new Failure(String.join(", ", result.problems()));
            }
        } catch (IOException e) {
            throw new Failure(String.valueOf(e.getMessage()));
        }
    }

    private Load open(Terminal terminal) throws IOException {
        try {
            return new Load(target, workload, terminal.err()::println);
        } catch (IllegalArgumentException e) {
            throw Failure.usage(String.valueOf(e.getMessage()));
        }
    }

    private static String describe(Result result) {
        Result.Setup setup = result.setup();
        Table table = new Table()
                .row("Connections", format("%,d, at %,.0f/s", setup.connections(), setup.connectsPerSecond()))
                .row("Subscriptions", format("%,d, at %,.0f/s", setup.subscriptions(), setup.subscribesPerSecond()));
        if (setup.bytesPerConnection() != null) {
            table.row("Broker memory", format("%,d bytes more per connection", setup.bytesPerConnection()));
        }
        if (result.joinsPerSecond() > 0) {
            table.row("Joins", format("%,.0f/s", result.joinsPerSecond()));
        }
        if (result.published() == 0) {
            return table.toString();
        }
        table.row("Publishes", format("%,d, at %,.0f/s", result.published(), result.publishesPerSecond()));
        table.row("Deliveries", format("%,d, at %,.0f/s", result.delivered(), result.deliveriesPerSecond()));
        if (result.deliveriesPerCpuSecond() != null) {
            table.row("Broker CPU", format("%,.0f deliveries per CPU-second", result.deliveriesPerCpuSecond()));
        }
        Result.Latency latency = result.latencyMillis();
        if (latency != null) {
            table.row(
                    "Latency, ms",
                    format(
                            "p50 %.2f, p90 %.2f, p99 %.2f, p99.9 %.2f, max %.2f",
                            latency.p50(), latency.p90(), latency.p99(), latency.p999(), latency.max()));
        }
        return table.row(
                        "Errors",
                        format(
                                "%,d lost, %,d repeated, %,d reordered",
                                result.lost(), result.repeated(), result.reordered()))
                .row("This generator", format("%.0f%% of a core", 100 * result.loadCpuShare()))
                .toString();
    }

    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
