package io.skipcast.benchmarks.speed;

import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.speed.Contest.Baseline;
import io.skipcast.benchmarks.speed.Contest.Metric;
import io.skipcast.benchmarks.speed.Entrant.Kind;
import io.skipcast.server.bench.Load;
import io.skipcast.server.bench.Result;
import io.skipcast.server.chart.Chart;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Skipcast beside other brokers. They take turns within each row, so that a change in the machine's mood hits them all. */
@Command(
        name = "peers",
        description = "Compare Skipcast with NATS, JetStream, RabbitMQ, HiveMQ CE, Mosquitto and itself.")
public final class PeerComparison extends Scenario {
    private static final String PRIMING = "-i -s 2000 -t 2000";

    /** Under churn, the first subscriber leaves after this long. */
    private static final double STAY_SECONDS = 1;

    /** The peers' durable clusters take seconds over one window of messages, and a run must span several. */
    private static final int SLOW_RUN_FACTOR = 3;

    /** Clients that stay connected to one entrant through all the runs of a row. */
    private record Lane(Entrant entrant, String flags, Load load) {}

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "ROW",
            description =
                    "The rows whose names start so, such as fanout, pairs-qos1, fanin, single, latency, persistent, "
                            + "sessions, churn, tls, warm-up, cluster, cluster-sessions, durable or memory.")
    private List<String> only = new ArrayList<>();

    @Option(
            names = "--with",
            split = ",",
            paramLabel = "BROKER",
            description = "Some of skipcast, nats, jetstream, rabbitmq, hivemq and mosquitto.")
    private List<Product> with = new ArrayList<>();

    @Option(
            names = "--outside-load",
            paramLabel = "COMMAND",
            description =
                    "A shell command that gets a turn on each warm broker after a row's runs, with the variables "
                            + "ROW, BROKER, PORTS, SUBSCRIBER_PORTS, PIDS and FLAGS. It runs in --out, and writes to outside-load.log there.")
    private @Nullable String outsideLoad;

    private final Map<Kind, Entrant> running = new HashMap<>();
    private final List<Kind> brokenDown = new ArrayList<>();
    private final Standings standings = new Standings();

    private final Map<String, Figures> compilerPercents = new LinkedHashMap<>();

    public PeerComparison() {
        super("1g");
    }

    @Override
    void validate() {
        List<String> keys = Contest.ALL.stream().map(Contest::key).toList();
        for (String prefix : only) {
            require(
                    keys.stream().anyMatch(key -> key.startsWith(prefix)),
                    "--only: '" + prefix + "' starts none of " + keys);
        }
        for (Product product : with) {
            product.missingProgram()
                    .ifPresent(program -> require(
                            false, product.title() + " needs " + program + " on the PATH or in BENCHMARK_PEERS"));
        }
        require(!contests().isEmpty(), "none of those brokers takes part in those rows");
    }

    @Override
    String measure(Lab lab) throws IOException {
        for (Product product : with.isEmpty() ? List.of(Product.values()) : with) {
            product.missingProgram()
                    .ifPresent(program -> note(product.title() + " is left out: " + program + " is not installed"));
        }
        long startNanos = System.nanoTime();
        List<Contest> left = new ArrayList<>(contests());
        while (!left.isEmpty()) {
            Contest contest = left.remove(0);
            progress("== %s, at %d s".formatted(contest.title(), (System.nanoTime() - startNanos) / 1_000_000_000));
            hold(lab, contest);
            retireAllBut(left);
            for (Kind kind : kinds(contest)) {
                if (kind.needsTheCore()) {
                    attempt(kind, () -> raceAlone(lab, contest, kind));
                }
            }
            // A run that is cut short still leaves its rows.
            save(lab, report());
            Files.writeString(out.resolve("peers.svg"), standings.chart());
        }
        return report();
    }

    /** A row in which Skipcast breaks down fails the run, and the next row gets new brokers. */
    private void hold(Lab lab, Contest contest) {
        try {
            switch (contest.metric()) {
                case MEMORY -> weigh(lab, contest);
                case EARLY_THROUGHPUT -> raceNewJvms(lab, contest);
                default -> race(lab, contest);
            }
        } catch (IOException | RunFailure e) {
            String problem = "the row " + contest.key() + " broke off: " + e.getMessage();
            progress(problem);
            fail(problem);
            retireAllBut(List.of());
        }
    }

    private String report() {
        String tables = Stream.of(standings.targets(), standings.field(), standings.stored())
                .filter(table -> !table.isEmpty())
                .map(Markdown::toString)
                .collect(Collectors.joining("\n"));

        String compiling = compilerPercents.entrySet().stream()
                .filter(runs -> runs.getValue().max() > 100 * Compilers.WARM_SHARE)
                .map(runs -> "\n- %s was still compiling, with %s%% of its CPU time.\n"
                        .formatted(runs.getKey(), runs.getValue()))
                .collect(Collectors.joining());
        return tables + """

                Thousands of deliveries per broker CPU-second, unless a unit is given, with 64-byte payloads: the median of %d runs
                of %s s, with their range. NATS and JetStream speak their own protocol, NATS with no acknowledgements. HiveMQ CE
                is always one broker, and uses its files only for the persistent rows. Memory is measured on new brokers, and a
                peer's once: the growth of the resident set, and for a JVM, whose heap is resident from the start, that of the
                live heap too.
                """.formatted(repeats, Chart.number(seconds)) + compiling;
    }

    private List<Contest> contests() {
        return Contest.ALL.stream()
                .filter(contest -> only.isEmpty() || only.stream().anyMatch(contest.key()::startsWith))
                .filter(contest -> !kinds(contest).isEmpty())
                .toList();
    }

    private List<Kind> kinds(Contest contest) {
        return Stream.of(Product.values())
                .filter(product -> with.isEmpty() ? product.missingProgram().isEmpty() : with.contains(product))
                .filter(contest::admits)
                .map(product -> Kind.of(contest, product))
                .toList();
    }

    private void race(Lab lab, Contest contest) throws IOException {
        Map<Kind, List<Lane>> field = new LinkedHashMap<>();
        try {
            for (Kind kind : kinds(contest)) {
                if (!kind.needsTheCore()) {
                    List<Lane> lanes = new ArrayList<>();
                    field.put(kind, lanes);
                    attempt(kind, () -> openWarmLanes(lab, resident(lab, kind), contest, lanes));
                }
            }
            for (int round = 0; round < repeats; round++) {
                for (var entry : field.entrySet()) {
                    attempt(entry.getKey(), () -> score(contest, entry.getValue()));
                }
            }
            for (var entry : field.entrySet()) {
                attempt(entry.getKey(), () -> leave(contest, entry.getValue()));
            }
        } finally {
            for (Lane lane : field.values().stream().flatMap(List::stream).toList()) {
                lane.load.abandon();
            }
        }
    }

    private void raceAlone(Lab lab, Contest contest, Kind kind) throws IOException {
        try (Entrant entrant = new Entrant(lab, kind, false)) {
            Lane lane = open(entrant, contest.flags());
            try {
                // Its first seconds go to finding leaders and opening files.
                run(lane, 0);
                for (int round = 0; round < repeats; round++) {
                    standings.add(
                            contest,
                            entrant.runner,
                            throughput(runUnwatched(lane, seconds / 2, SLOW_RUN_FACTOR * seconds)));
                }
            } finally {
                lane.load.abandon();
            }
            runOutsideLoad(contest, lane);
        }
    }

    /** The first new JVM is kept, and is the warm one that all are compared with. */
    private void raceNewJvms(Lab lab, Contest contest) throws IOException {
        Kind kind = Kind.of(contest, Product.SKIPCAST);
        try (Entrant first = new Entrant(lab, kind, false);
                Load keptLoad = first.open(contest.flags())) {
            Lane kept = new Lane(first, contest.flags(), keptLoad);
            scoreEarly(contest, kept);
            warm(List.of(kept));
            standings.addBaseline(contest, throughput(run(kept, seconds / 2)));
            for (int round = 1; round < repeats; round++) {
                try (Entrant next = new Entrant(lab, kind, false);
                        Load load = next.open(contest.flags())) {
                    scoreEarly(contest, new Lane(next, contest.flags(), load));
                }
                standings.addBaseline(contest, throughput(run(kept, seconds / 2)));
            }
        }
    }

    private void scoreEarly(Contest contest, Lane lane) throws IOException {
        standings.add(contest, lane.entrant.runner, throughput(runUnwatched(lane, Contest.EARLY_SECONDS, seconds)));
    }

    private void weigh(Lab lab, Contest contest) throws IOException {
        for (Kind kind : kinds(contest)) {
            for (int round = 0; round < (kind.product() == Product.SKIPCAST ? repeats : 1); round++) {
                attempt(kind, () -> weighOnce(lab, contest, kind));
            }
        }
    }

    /** A used broker has freed memory to reuse, and a new one has code to load, so a new one gets a few clients first. */
    private void weighOnce(Lab lab, Contest contest, Kind kind) throws IOException {
        try (Entrant entrant = new Entrant(lab, kind, false);
                Load priming = entrant.deployment.open(entrant.deployment.target(), PRIMING + " -d 0.5")) {
            Deployment deployment = entrant.deployment;
            priming.run();
            long before = lab.footprintBytes(deployment);
            try (Load load = deployment.open(deployment.target(), contest.flags() + " -d 1")) {
                int connections =
                        checked(deployment, contest.flags(), load.run()).setup().connections();
                standings.add(contest, entrant.runner, (lab.footprintBytes(deployment) - before) / 1e3 / connections);
            }
        }
    }

    private Entrant resident(Lab lab, Kind kind) throws IOException {
        Entrant entrant = running.get(kind);
        if (entrant == null) {
            boolean withTls = contests().stream()
                    .anyMatch(row -> row.flags().contains("--tls") && kinds(row).contains(kind));
            entrant = new Entrant(lab, kind, withTls);
            running.put(kind, entrant);
        }
        return entrant;
    }

    /** The row's own load, and then its baseline if it has one. */
    private void openWarmLanes(Lab lab, Entrant entrant, Contest contest, List<Lane> lanes) throws IOException {
        lanes.add(open(entrant, contest.flags()));
        Baseline baseline = contest.baseline();
        if (baseline != null) {
            lanes.add(open(entrant, baseline.flags()));
        }
        if (entrant.deployment.kind() == Deployment.Kind.JVM) {
            lab.lendAllCores(entrant.deployment, true);
            warm(lanes);
            lab.lendAllCores(entrant.deployment, false);
        }
    }

    private void score(Contest contest, List<Lane> lanes) throws IOException {
        Lane own = lanes.get(0);
        switch (contest.metric()) {
            case P99 ->
                Optional.ofNullable(run(own, seconds / 2).latencyMillis())
                        .ifPresent(latency -> standings.add(contest, own.entrant.runner, latency.p99()));
            case THROUGHPUT_UNDER_CHURN -> scoreChurn(contest, own);
            default -> standings.add(contest, own.entrant.runner, throughput(run(own, seconds / 2)));
        }
        if (contest.baseline() != null) {
            standings.addBaseline(contest, throughput(run(lanes.get(1), seconds / 2)));
        }
    }

    /** The joins' own cost stays in. Measured apart, on an idle broker, it comes out far higher than a busy one pays. */
    private void scoreChurn(Contest contest, Lane own) throws IOException {
        Result churned = run(own, STAY_SECONDS);
        if (churned.joinsPerSecond() < 0.8 * Contest.JOINS_PER_SECOND) {
            note("in a run under churn, only " + Math.round(churned.joinsPerSecond()) + " joined a second");
        }
        standings.add(contest, own.entrant.runner, throughput(churned));
    }

    private void leave(Contest contest, List<Lane> lanes) throws IOException {
        lanes.get(0).entrant.inTurn(() -> {
            for (Lane lane : lanes) {
                lane.load.close();
            }
            return lanes;
        });
        for (Lane lane : lanes) {
            runOutsideLoad(contest, lane);
        }
    }

    private static Lane open(Entrant entrant, String flags) throws IOException {
        return new Lane(entrant, flags, entrant.open(flags));
    }

    private void warm(List<Lane> lanes) throws IOException {
        Deployment deployment = lanes.get(0).entrant.deployment;
        lanes.get(0).entrant.inTurn(() -> {
            warm(deployment, () -> {
                for (Lane lane : lanes) {
                    checked(deployment, lane.flags, lane.load.run(0, seconds));
                }
            });
            return lanes;
        });
    }

    /** Keeps the share of a JVM's compilers, since a warm-up that ended in time does not prove that they stay at rest. */
    private Result run(Lane lane, double leadInSeconds) throws IOException {
        Deployment deployment = lane.entrant.deployment;
        DoubleSupplier watch = Compilers.watch(deployment.pids());
        Result result = runUnwatched(lane, leadInSeconds, seconds);
        double share = watch.getAsDouble();
        if (Double.isFinite(share)) {
            String brokers = deployment.ports().size() > 1 ? "The cluster of " : "";
            compilerPercents
                    .computeIfAbsent(brokers + deployment.name() + " under `" + lane.flags + "`", key -> new Figures())
                    .add(Math.round(100 * share));
        }
        return result;
    }

    private Result runUnwatched(Lane lane, double leadInSeconds, double measuredSeconds) throws IOException {
        Deployment deployment = lane.entrant.deployment;
        Result result = lane.entrant.inTurn(() -> lane.load.run(leadInSeconds, measuredSeconds));
        return shown(deployment, lane.flags, checked(deployment, lane.flags, result));
    }

    private void runOutsideLoad(Contest contest, Lane lane) throws IOException {
        if (outsideLoad == null) {
            return;
        }
        Deployment deployment = lane.entrant.deployment;
        List<String> command = new ArrayList<>(List.of(
                "env", "ROW=" + contest.key(), "BROKER=" + lane.entrant.runner.product(), "FLAGS=" + lane.flags));
        command.addAll(deployment.variables());
        command.addAll(List.of("sh", "-c", outsideLoad));
        Path log = out.resolve("outside-load.log").toAbsolutePath();
        String heading = "== %s, %s, %s\n".formatted(contest.key(), deployment.name(), lane.flags);
        Files.writeString(log, heading, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        int status = lane.entrant.inTurn(() -> {
            try (Child child = Child.start(command, log)) {
                return child.awaitExit();
            }
        });
        if (status != 0) {
            note("the outside load ended with status %d on %s under `%s`"
                    .formatted(status, deployment.name(), lane.flags));
        }
    }

    /** A peer that breaks down is left out from then on, so that it does not cost the whole run. */
    private void attempt(Kind kind, Step step) throws IOException {
        if (brokenDown.contains(kind)) {
            return;
        }
        try {
            step.run();
        } catch (IOException | RunFailure e) {
            if (kind.product() == Product.SKIPCAST) {
                throw e;
            }
            note(kind.product().title() + " broke down, and is left out from then on: " + e.getMessage());
            keepLogs = true;
            brokenDown.add(kind);
        }
    }

    private void retireAllBut(List<Contest> left) {
        for (Kind kind : List.copyOf(running.keySet())) {
            boolean needed = left.stream()
                    .filter(contest -> contest.metric() != Metric.MEMORY && contest.metric() != Metric.EARLY_THROUGHPUT)
                    .anyMatch(contest -> kinds(contest).contains(kind));
            if (!needed || brokenDown.contains(kind)) {
                Objects.requireNonNull(running.remove(kind)).close();
            }
        }
    }
}
