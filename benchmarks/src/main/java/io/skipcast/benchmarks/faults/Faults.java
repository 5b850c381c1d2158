package io.skipcast.benchmarks.faults;

import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5ConnectRestrictions;
import io.skipcast.benchmarks.network.CuttableCluster;
import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.Scratch;
import io.skipcast.benchmarks.process.ServeProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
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
            "Kill, freeze, cut off and restart real brokers under QoS 1 and 2 load, and account for every message.",
            "It passes only if the cluster always heals, nothing is lost or reordered, and no QoS 2 message repeats."
        })
public final class Faults implements Callable<Integer> {
    /** These JVMs are short-lived and share few cores. */
    private static final List<String> JAVA =
            List.of(Child.jdk("java"), "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    @Option(names = "--minutes", description = "Go on for this long. With 0, apply each fault once.")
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

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting for every broker.")
    private List<String> settings = new ArrayList<>();

    @Option(names = "--keep-logs", description = "Keep the logs of a run that passes, too.")
    private boolean keepLogs;

    @Override
    public Integer call() throws IOException {
        if (brokers < 3 || brokers > 16 || rate < 1 || !(minutes >= 0)) {
            throw new ParameterException(
                    spec.commandLine(), "--brokers is from 3 to 16, --rate at least 1, and --minutes not negative");
        }
        List<Fault> kinds = kinds();
        Report report = new Report();
        try (Scratch scratch = new Scratch("faults")) {
            try (Timeline timeline = new Timeline(scratch.path());
                    CuttableCluster cluster = CuttableCluster.create(brokers, scratch.path(), JAVA);
                    Clients clients = new Clients(timeline, Mqtt5ConnectRestrictions.DEFAULT_RECEIVE_MAXIMUM)) {
                timeline.announce("Seed " + seed + ", logs in " + scratch.path());
                run(kinds, cluster, clients, timeline, report);
                timeline.note("\n" + report);
            }
            spec.commandLine().getOut().println(report);
            if (report.passed() && !keepLogs) {
                scratch.succeed();
            }
        }
        return report.passed() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private List<Fault> kinds() {
        if (!only.stream().allMatch(Fault::isPossibleHere)) {
            throw new ParameterException(spec.commandLine(), "links can be cut and reset only on Linux");
        }
        if (!CuttableCluster.canCut()) {
            System.err.println("Links are not cut or reset: that needs Linux.");
        }
        return only.isEmpty()
                ? Stream.of(Fault.values()).filter(Fault::isPossibleHere).toList()
                : only;
    }

    private void run(List<Fault> kinds, CuttableCluster cluster, Clients clients, Timeline timeline, Report report) {
        Random random = new Random(seed);
        for (ServeProcess broker : cluster.brokers()) {
            timeline.note(broker + " serves MQTT on port " + broker.mqttPort());
            broker.set("event-loops=2");
            settings.forEach(broker::set);
            broker.start();
        }
        Nemesis nemesis = new Nemesis(cluster, clients, timeline, random);
        clients.start(Nemesis.ports(cluster.brokers()), rate, random);
        long startNanos = System.nanoTime();
        List<Fault> deck = new ArrayList<>();
        try {
            while (minutes > 0 ? System.nanoTime() - startNanos < minutes * 60e9 : report.faults() < kinds.size()) {
                if (deck.isEmpty()) {
                    deck.addAll(kinds);
                    Collections.shuffle(deck, random);
                }
                Fault fault = deck.remove(0);
                long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos);
                timeline.announce(
                        "%d:%02d fault %d: %s".formatted(seconds / 60, seconds % 60, report.faults() + 1, fault));
                report.add(fault, nemesis.apply(fault));
            }
        } catch (RunFailure e) {
            timeline.announce("Giving up: " + e.getMessage());
            report.fail(String.valueOf(e.getMessage()));
        }
        clients.finish();
        report.account(clients);
    }
}
