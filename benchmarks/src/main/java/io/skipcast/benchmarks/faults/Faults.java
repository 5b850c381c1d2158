package io.skipcast.benchmarks.faults;

import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5ConnectRestrictions;
import io.skipcast.benchmarks.network.CuttableCluster;
import io.skipcast.benchmarks.network.Sandbox;
import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.Scratch;
import io.skipcast.benchmarks.process.ServeProcess;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The fault test's command. */
@Command(
        name = "faults",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        sortOptions = false,
        description = {
            "Kill, freeze, cut off and restart real brokers, and fill and hang their disks, under QoS 1 and 2 load.",
            "It passes only if the cluster always heals, nothing is lost or reordered, and no QoS 2 message repeats."
        })
public final class Faults implements Callable<Integer> {
    private static final long SPARE_DISK_MEBIBYTES = 1_024;

    /** The faults that restart every broker would otherwise take most of a run's time. */
    private static final int FULL_DECK_EVERY = 4;

    /** Links between namespaces are encrypted, and only the optimising compiler uses the processor's AES instructions. */
    private static final String OPTIMISE_ONLY_CIPHERS = """
            [{match: "com/sun/crypto/provider/*.*", c2: {Exclude: false}}, {match: "*.*", c2: {Exclude: true}}]
            """;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    @Option(names = "--faults", description = "Stop after this many. With neither limit, apply each fault once.")
    private int faults;

    @Option(names = "--minutes", description = "Stop after this long.")
    private double minutes;

    @Option(names = "--seed", description = "Picks the faults, their victims and their lengths.")
    private long seed = ThreadLocalRandom.current().nextInt(1_000_000);

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "FAULT",
            converter = Fault.Converter.class,
            description = "Some of ${COMPLETION-CANDIDATES}.")
    private List<Fault> only = new ArrayList<>();

    @Option(names = "--brokers", description = "The size of the cluster, from 3 to 16.")
    private int brokers = 3;

    @Option(names = "--rate", description = "Publishes a second, in all.")
    private int rate = 300;

    @Option(names = "--heap", paramLabel = "MIB", description = "Each broker's heap.")
    private int heapMebibytes = 128;

    @Option(
            names = "--backlog",
            paramLabel = "MIB",
            description = "What waits for an offline subscriber through all the faults.")
    private int backlogMebibytes = 160;

    @Option(
            names = "--relays",
            description = "Cut with relays, and leave the disks alone, even where namespaces can be made.")
    private boolean relays;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting for every broker.")
    private List<String> settings = new ArrayList<>();

    @Option(names = "--keep-logs", description = "Keep the logs of a run that passes, too.")
    private boolean keepLogs;

    @Override
    public Integer call() throws IOException, InterruptedException {
        require(brokers >= 3 && brokers <= 16, "--brokers is from 3 to 16");
        require(rate >= 1 && heapMebibytes >= 64, "--rate is at least 1, and --heap at least 64");
        require(minutes >= 0 && faults >= 0, "--minutes and --faults are not negative");
        require(backlogMebibytes >= 0 && backlogMebibytes <= 1_000_000, "--backlog is from 0 to 1,000,000");
        if (!relays && Sandbox.canEnter()) {
            return Sandbox.run(spec);
        }
        List<Fault> kinds = kinds();
        try (Scratch scratch = new Scratch("faults")) {
            Report report = run(kinds, scratch.path());
            spec.commandLine().getOut().println(report);
            if (report.passed() && !keepLogs) {
                scratch.succeed();
            }
            return report.passed() ? ExitCode.OK : ExitCode.SOFTWARE;
        }
    }

    private void require(boolean valid, String rule) {
        if (!valid) {
            throw new ParameterException(spec.commandLine(), rule);
        }
    }

    private List<Fault> kinds() {
        List<Fault> wanted = only.isEmpty() ? List.of(Fault.values()) : only;
        List<Fault> impossible =
                wanted.stream().filter(fault -> !fault.isPossibleHere()).toList();
        if (!impossible.isEmpty()) {
            String reason =
                    "cannot apply " + impossible + ": cuts need Linux, and disks also namespaces and loop devices";
            require(only.isEmpty(), reason);
            System.err.println("skipcast: " + reason);
        }
        return wanted.stream().filter(Fault::isPossibleHere).toList();
    }

    private Report run(List<Fault> kinds, Path folder) throws IOException {
        Backlog backlog = new Backlog(backlogMebibytes);
        try (Timeline timeline = new Timeline(folder);
                Disks disks = new Disks(folder);
                CuttableCluster cluster = CuttableCluster.create(brokers, folder, java(folder));
                Clients clients = new Clients(timeline, Mqtt5ConnectRestrictions.DEFAULT_RECEIVE_MAXIMUM, backlog)) {
            String conditions = "Seed %d, on %d brokers with heaps of %d MiB, joined by %s."
                    .formatted(seed, brokers, heapMebibytes, cluster.network());
            timeline.announce(conditions + " Logs are in " + folder);
            for (ServeProcess broker : cluster.brokers()) {
                if (kinds.stream().anyMatch(Fault::strikesDisk)) {
                    // A copy that is made again can lie beside the one that it replaces.
                    disks.mount(broker, (3L * backlogMebibytes + SPARE_DISK_MEBIBYTES) << 20);
                }
                timeline.note(broker + " serves MQTT on port " + broker.mqttPort());
                broker.set("event-loops=2");
                settings.forEach(broker::set);
                broker.start();
            }
            Random random = new Random(seed);
            Nemesis nemesis = new Nemesis(cluster, disks, clients, timeline, random);
            List<InetSocketAddress> addresses = Nemesis.addresses(cluster.brokers());
            clients.leaveAbsentee(addresses.get(0));
            backlog.publish(addresses.get(1));
            clients.start(addresses, rate, random);
            Report report = new Report(conditions);
            try {
                strike(kinds, nemesis, random, timeline, report);
                timeline.announce("The absent subscriber returns");
                clients.recallAbsentee(addresses.get(random.nextInt(brokers)));
            } catch (RunFailure e) {
                timeline.announce("Giving up: " + e.getMessage());
                report.fail(String.valueOf(e.getMessage()));
            }
            clients.finish();
            report.account(clients);
            timeline.note("\n" + report);
            return report;
        }
    }

    /** These JVMs are short-lived and share few cores, so they skip what pays only in a long life. */
    private List<String> java(Path folder) throws IOException {
        Path directives = Files.writeString(folder.resolve("compiler.json"), OPTIMISE_ONLY_CIPHERS);
        return List.of(
                Child.jdk("java"),
                "-Xmx" + heapMebibytes + "m",
                "-XX:+UseSerialGC",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote",
                Sandbox.isInside() ? "-XX:CompilerDirectivesFile=" + directives : "-XX:TieredStopAtLevel=1");
    }

    /** Deals the faults like cards, so that no kind is left to chance. */
    private void strike(List<Fault> kinds, Nemesis nemesis, Random random, Timeline timeline, Report report) {
        int most = faults > 0 ? faults : minutes > 0 ? Integer.MAX_VALUE : kinds.size();
        long startNanos = System.nanoTime();
        List<Fault> cheap = kinds.stream().filter(fault -> !fault.restartsAll()).toList();
        int decks = 0;
        List<Fault> deck = new ArrayList<>();
        while (report.faults() < most && (minutes == 0 || System.nanoTime() - startNanos < minutes * 60e9)) {
            if (deck.isEmpty()) {
                boolean full = decks++ % FULL_DECK_EVERY == 0;
                deck.addAll(full || cheap.isEmpty() ? kinds : cheap);
                Collections.shuffle(deck, random);
            }
            Fault fault = deck.remove(0);
            long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos);
            timeline.announce("%d:%02d fault %d: %s".formatted(seconds / 60, seconds % 60, report.faults() + 1, fault));
            report.add(fault, nemesis.apply(fault));
        }
    }
}
