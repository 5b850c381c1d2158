package io.skipcast.benchmarks.speed;

import io.skipcast.server.bench.Load;
import io.skipcast.server.bench.Result;
import io.skipcast.server.chart.Chart;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Skipcast beside other brokers. They take turns within each row, so that a change in the machine's mood hits them all. */
@Command(name = "peers", description = "Compare Skipcast with NATS, HiveMQ CE and Mosquitto.")
public final class PeerComparison extends Scenario {
    private static final String PRIMING = "-i -s 2000 -t 2000";

    private record Entrant(Product product, int size, boolean storing) {
        Deployment start(Lab lab) throws IOException {
            return product.start(lab, size, storing);
        }
    }

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "ROW",
            description =
                    "The rows whose names start so, such as fanout, pairs-qos1, fanin, persistent, single, latency, cluster or memory.")
    private List<String> only = new ArrayList<>();

    @Option(
            names = "--with",
            split = ",",
            paramLabel = "BROKER",
            description = "Some of skipcast, nats, hivemq and mosquitto.")
    private List<Product> with = new ArrayList<>();

    private final Map<Entrant, Deployment> running = new HashMap<>();
    private final Standings standings = new Standings();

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
                    .ifPresent(program -> require(false, product.title() + " needs " + program + " on the PATH"));
        }
        require(!contests().isEmpty(), "none of those brokers takes part in those rows");
    }

    @Override
    String measure(Lab lab) throws IOException {
        for (Product product : Product.values()) {
            product.missingProgram()
                    .ifPresent(program -> progress(product.title() + " is left out: " + program + " is not installed"));
        }
        List<Contest> left = new ArrayList<>(contests());
        while (!left.isEmpty()) {
            Contest contest = left.get(0);
            progress("== " + contest.title());
            if (contest.metric() == Contest.Metric.MEMORY) {
                for (int round = 0; round < repeats; round++) {
                    weigh(lab, contest);
                }
            } else {
                race(lab, contest, left);
            }
            left.remove(0);
            retireAllBut(left);
        }
        Files.writeString(out.resolve("peers.svg"), standings.chart());
        return standings.table() + """

                Thousands of deliveries per broker CPU-second, unless a unit is given, with 64-byte payloads: the median of %d runs
                of %s s, with their range. NATS speaks its own protocol, with no acknowledgements. HiveMQ CE is always one broker,
                and uses its files only for the persistent rows. Mosquitto keeps sessions in memory.
                Memory is measured on new brokers: the growth of the resident set, and for
                a JVM, whose heap is resident from the start, that of the live heap too.
                """.formatted(repeats, Chart.number(seconds));
    }

    private List<Contest> contests() {
        return Contest.ALL.stream()
                .filter(contest -> only.isEmpty() || only.stream().anyMatch(contest.key()::startsWith))
                .filter(contest -> !entrants(contest).isEmpty())
                .toList();
    }

    private List<Entrant> entrants(Contest contest) {
        return Stream.of(Product.values())
                .filter(product -> with.isEmpty() ? product.missingProgram().isEmpty() : with.contains(product))
                .filter(contest::admits)
                .map(product -> new Entrant(
                        product, contest.sizeOf(product), contest.isPersistent() || !product.storesOnlyIfAsked()))
                .toList();
    }

    private void race(Lab lab, Contest contest, List<Contest> left) throws IOException {
        for (Entrant entrant : entrants(contest)) {
            if (!running.containsKey(entrant)) {
                Deployment deployment = entrant.start(lab);
                running.put(entrant, deployment);
                warm(deployment, deployment.target(), racesOf(entrant, left));
            }
            Deployment deployment = Objects.requireNonNull(running.get(entrant));
            if (contest.metric() == Contest.Metric.THROUGHPUT) {
                warm(deployment, deployment.target(), List.of(contest.flags()));
            }
        }
        for (int round = 0; round < repeats; round++) {
            for (Entrant entrant : entrants(contest)) {
                Deployment deployment = Objects.requireNonNull(running.get(entrant));
                Result result = runTimed(deployment, deployment.target(), contest.flags());
                Result.Latency latency = result.latencyMillis();
                if (contest.metric() == Contest.Metric.THROUGHPUT) {
                    standings.add(contest, entrant.product, throughput(result));
                } else if (latency != null) {
                    standings.add(contest, entrant.product, latency.p99());
                }
            }
        }
    }

    /** A used broker has freed memory to reuse, and a new one has code to load, so a new one gets a few clients first. */
    private void weigh(Lab lab, Contest contest) throws IOException {
        for (Entrant entrant : entrants(contest)) {
            try (Deployment deployment = entrant.start(lab);
                    Load priming = deployment.open(deployment.target(), PRIMING + " -d 0.5")) {
                priming.run();
                long before = lab.footprintBytes(deployment);
                try (Load load = deployment.open(deployment.target(), contest.flags() + " -d 1")) {
                    int connections = checked(deployment, contest.flags(), load.run())
                            .setup()
                            .connections();
                    standings.add(
                            contest, entrant.product, (lab.footprintBytes(deployment) - before) / 1e3 / connections);
                }
            }
        }
    }

    private List<String> racesOf(Entrant entrant, List<Contest> contests) {
        return contests.stream()
                .filter(contest -> contest.metric() != Contest.Metric.MEMORY
                        && entrants(contest).contains(entrant))
                .map(Contest::flags)
                .toList();
    }

    private void retireAllBut(List<Contest> left) {
        for (Entrant entrant : List.copyOf(running.keySet())) {
            if (racesOf(entrant, left).isEmpty()) {
                Objects.requireNonNull(running.remove(entrant)).close();
            }
        }
    }
}
