package io.skipcast.benchmarks;

import io.skipcast.benchmarks.containment.Containment;
import io.skipcast.benchmarks.faults.Faults;
import io.skipcast.benchmarks.kafka.CursorCost;
import io.skipcast.benchmarks.kafka.KafkaTakeover;
import io.skipcast.benchmarks.kafka.KafkaToSocket;
import io.skipcast.benchmarks.kafka.MassResume;
import io.skipcast.benchmarks.placement.PlacedClients;
import io.skipcast.benchmarks.placement.PlacementStudy;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.requests.LargeRequests;
import io.skipcast.benchmarks.scale.Scale;
import io.skipcast.benchmarks.speed.Acl;
import io.skipcast.benchmarks.speed.Cold;
import io.skipcast.benchmarks.speed.KafkaToBrowsers;
import io.skipcast.benchmarks.speed.PeerComparison;
import io.skipcast.benchmarks.speed.Sizes;
import io.skipcast.benchmarks.speed.Soak;
import io.skipcast.benchmarks.speed.Where;
import io.skipcast.benchmarks.storage.LargeBacklog;
import io.skipcast.benchmarks.storage.OfflineSessions;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

/** Runs one benchmark, by name. Each is a picocli command, and takes one line in the list below. */
@Command(
        name = "skipcast benchmark",
        mixinStandardHelpOptions = true,
        synopsisSubcommandLabel = "NAME",
        subcommands = {
            PlacementStudy.class,
            Faults.class,
            Containment.class,
            PeerComparison.class,
            Cold.class,
            Sizes.class,
            Acl.class,
            Where.class,
            Soak.class,
            OfflineSessions.class,
            LargeBacklog.class,
            LargeRequests.class,
            KafkaToSocket.class,
            KafkaToBrowsers.class,
            KafkaTakeover.class,
            MassResume.class,
            CursorCost.class,
            PlacedClients.class,
            Scale.class,
        })
public final class Benchmarks {
    private Benchmarks() {}

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    public static CommandLine commandLine() {
        return new CommandLine(new Benchmarks())
                .setUsageHelpWidth(110)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((e, command, parsed) -> {
                    if (!(e instanceof RunFailure)) {
                        throw e;
                    }
                    command.getErr().println("skipcast: " + e.getMessage());
                    return ExitCode.SOFTWARE;
                });
    }
}
