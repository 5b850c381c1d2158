package io.skipcast.benchmarks.containment;

import io.skipcast.benchmarks.network.CuttableCluster;
import io.skipcast.benchmarks.network.Sandbox;
import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.Scratch;
import io.skipcast.benchmarks.process.ServeProcess;
import io.skipcast.benchmarks.process.ThreeBrokers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The containment benchmark's command. Each table is printed as soon as it is whole. */
@Command(
        name = "containment",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        sortOptions = false,
        description = "Time the clients of two brokers while a third freezes, crashes, drains, joins or is cut off.")
public final class Containment implements Callable<Integer> {
    enum Part {
        BYSTANDERS,
        CRASH,
        DRAIN,
        CUT
    }

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "PART",
            description = "Some of ${COMPLETION-CANDIDATES}. Each crash and each drain is followed by a join.")
    private List<Part> only = new ArrayList<>();

    @Option(names = "--rounds", description = "How often each fault is applied, each time to the next broker.")
    private int rounds = 1;

    @Option(names = "--retained", description = "The retained messages of the large state.")
    private int retained = 1_000_000;

    @Option(names = "--sessions", description = "Its offline persistent sessions.")
    private int sessions = 100_000;

    @Option(names = "--settle", description = "A join is over once no session has moved for this many seconds.")
    private int settleSeconds = 12;

    @Option(names = "--heap", description = "Each broker's heap.")
    private String heap = "1g";

    @Option(names = "--jvm-flag", paramLabel = "FLAG", description = "A flag for every broker's JVM.")
    private List<String> jvmFlags = new ArrayList<>();

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting for every broker.")
    private List<String> settings = new ArrayList<>();

    @Option(names = "--relays", description = "Cut with relays, even where network namespaces can be made.")
    private boolean relays;

    @Option(names = "--keep-logs", description = "Keep the logs of a run that passes, too.")
    private boolean keepLogs;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (rounds < 1 || retained < 1 || sessions < 1_000 || settleSeconds < 1) {
            throw new ParameterException(
                    spec.commandLine(), "--rounds, --retained and --settle are at least 1, and --sessions 1,000");
        }
        if (wants(Part.CUT) && !relays && Sandbox.canEnter()) {
            return Sandbox.run(spec);
        }
        List<String> java = new ArrayList<>(List.of(Child.jdk("java"), "-Xmx" + heap));
        java.addAll(jvmFlags);
        try (Scratch scratch = new Scratch("containment")) {
            if (wants(Part.BYSTANDERS) || wants(Part.CRASH) || wants(Part.DRAIN)) {
                try (ThreeBrokers brokers = new ThreeBrokers(scratch.path(), java, settings)) {
                    timeBystanders(brokers.awaitWhole());
                    timeViewChanges(brokers);
                }
            }
            timeSilences(scratch.path().resolve("cut"), java);
            if (!keepLogs) {
                scratch.succeed();
            }
        }
        return ExitCode.OK;
    }

    private void timeBystanders(ThreeBrokers brokers) throws IOException, InterruptedException {
        if (wants(Part.BYSTANDERS)) {
            Bystanders bystanders = new Bystanders(brokers);
            for (int round = 0; round < rounds; round++) {
                bystanders.freeze(round);
            }
            print(bystanders);
        }
    }

    private void timeViewChanges(ThreeBrokers brokers) throws IOException, InterruptedException {
        if (!wants(Part.CRASH) && !wants(Part.DRAIN)) {
            return;
        }
        ViewChanges changes = new ViewChanges(brokers, Duration.ofSeconds(settleSeconds));
        int crashes = wants(Part.CRASH) ? rounds : 0;
        int drains = wants(Part.DRAIN) ? rounds : 0;
        for (int round = 0; round < crashes; round++) {
            changes.crash(round);
        }
        changes.load(retained, sessions);
        for (int round = 0; round < crashes; round++) {
            changes.crash(round);
        }
        for (int round = 0; round < drains; round++) {
            changes.drainAndJoin(crashes + round);
        }
        print(changes);
        changes.checkSample();
    }

    private void timeSilences(Path folder, List<String> java) throws IOException, InterruptedException {
        if (!wants(Part.CUT)) {
            return;
        }
        if (!CuttableCluster.canCut()) {
            print("No broker is cut off: that needs Linux.");
            return;
        }
        try (CuttableCluster cluster = CuttableCluster.create(3, Files.createDirectory(folder), java)) {
            for (ServeProcess broker : cluster.brokers()) {
                settings.forEach(broker::set);
                broker.start();
            }
            Silences silences = new Silences(cluster);
            for (int round = 0; round < rounds; round++) {
                silences.cutInbound(round);
            }
            for (int round = 0; round < rounds; round++) {
                silences.freeze(rounds + round);
            }
            print(silences);
        }
    }

    private boolean wants(Part part) {
        return only.isEmpty() || only.contains(part);
    }

    private void print(Object findings) {
        spec.commandLine().getOut().println(findings);
    }
}
