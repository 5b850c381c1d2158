package io.skipcast.benchmarks.speed;

import com.sun.management.UnixOperatingSystemMXBean;
import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.benchmarks.process.Wait;
import io.skipcast.server.bench.Load;
import io.skipcast.server.bench.Result;
import io.skipcast.server.bench.Target;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** What grows faster than it should, found by measuring the usual size and ten times that. */
@Command(
        name = "sizes",
        description =
                "Ten times the connections, subscriptions and retained messages; payloads, protocols and event loops.")
public final class Sizes extends Scenario {
    private static final int SPARE_FILES = 1_000;
    private static final String NARROW_FAN_OUT = "-s 100 -w 16";

    enum Part {
        CONNECTIONS,
        SUBSCRIPTIONS,
        RETAINED,
        PAYLOADS,
        PROTOCOLS,
        LOOPS
    }

    private record Variant(String name, Deployment broker, Target target, String flags) {}

    @Option(names = "--only", split = ",", paramLabel = "PART", description = "Some of ${COMPLETION-CANDIDATES}.")
    private List<Part> only = new ArrayList<>();

    @Option(
            names = "--scale",
            description = "Multiplies the counts. At 1 they reach 100,000 connections and a million of the rest.")
    private double scale = 1;

    private final Markdown counts = new Markdown("What", "How many", "Added a second", "Bytes each");
    private final Markdown speeds =
            new Markdown("Variant", "Flags", "Thousand deliveries per CPU-second", "Thousand a second", "Ratio");

    public Sizes() {
        super("3g");
    }

    @Override
    void validate() {
        require(scale >= 0.001 && scale <= 10, "--scale is from 0.001 to 10");
    }

    @Override
    String measure(Lab lab) throws IOException {
        int million = (int) (1_000_000 * scale);
        for (Part part : only.isEmpty() ? List.of(Part.values()) : only) {
            progress("== " + part);
            switch (part) {
                case CONNECTIONS -> grow(lab, part, connectionLimit(million / 10), n -> "-i -d 0 -s " + n + " -t " + n);
                case SUBSCRIPTIONS -> grow(lab, part, million, n -> "-i -d 0 -s 100 -t " + n);
                case RETAINED -> grow(lab, part, million, Sizes::retaining);
                case PAYLOADS -> comparePayloads(lab);
                case PROTOCOLS -> compareProtocols(lab);
                case LOOPS -> compareLoops(lab);
            }
        }
        return section(counts, "Bytes are the growth of the live heap, measured once on a new broker.")
                + section(
                        speeds,
                        "Ratios are per CPU-second, to the first variant of a group. Two event loops take two cores; "
                                + "with no third, the load shares one of them.");
    }

    private static String section(Markdown table, String caption) {
        return table.isEmpty() ? "" : table + "\n" + caption + "\n\n";
    }

    /** Each connection takes a file in both processes. */
    private static int connectionLimit(int wanted) {
        long files = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getMaxFileDescriptorCount()
                : Long.MAX_VALUE;
        return (int) Math.min(wanted, files - SPARE_FILES);
    }

    /** A first batch only warms the code. The limits are raised to let a million in. */
    private void grow(Lab lab, Part part, int most, IntFunction<String> flags) throws IOException {
        try (Deployment broker =
                lab.skipcast(1, "limits.retained=1GiB", "limits.session-memory=2GiB", "routing.linger=1ms")) {
            int small = Math.max(10, most / 10);
            broker.run(flags.apply(small));
            add(lab, broker, part, small, flags.apply(small));
            add(lab, broker, part, most, flags.apply(most));
        }
    }

    private void add(Lab lab, Deployment broker, Part part, int count, String flags) throws IOException {
        Child jvm = broker.processes().get(0);
        Wait.until(
                "the last batch to be gone",
                () -> broker.brokers()
                        .get(0)
                        .status()
                        .filter(status -> status.at("/overlay/keys").asInt() == 0)
                        .isPresent());
        long before = lab.liveHeapBytes(jvm);
        try (Load load = broker.open(broker.target(), flags)) {
            Result result = checked(broker, flags, load.run());
            double rate = switch (part) {
                case CONNECTIONS -> result.setup().connectsPerSecond();
                case SUBSCRIPTIONS -> result.setup().subscribesPerSecond();
                default -> result.publishesPerSecond();
            };
            counts.row(part.name().toLowerCase(Locale.ROOT), count, rate, (lab.liveHeapBytes(jvm) - before) / count);
        }
    }

    private static String retaining(int count) {
        return "-s 0 --retain -q 1 -w 100 -D 60 -p 10 -t " + count + " -n " + count / 10;
    }

    private void comparePayloads(Lab lab) throws IOException {
        try (Deployment broker = lab.skipcast(1)) {
            compare(
                    new Variant("64 B", broker, broker.target(), NARROW_FAN_OUT),
                    new Variant("4 KiB", broker, broker.target(), NARROW_FAN_OUT + " -b 4096"),
                    new Variant("256 KiB", broker, broker.target(), NARROW_FAN_OUT + " -b 262144"));
        }
    }

    private void compareProtocols(Lab lab) throws IOException {
        try (Deployment broker = lab.skipcast(1)) {
            int websocketPort = broker.brokers().get(0).websocketPort();
            compare(
                    new Variant("MQTT 3.1.1", broker, broker.target(), FAN_OUT),
                    new Variant("MQTT 5", broker, broker.target("--mqtt5"), FAN_OUT),
                    new Variant("WebSocket", broker, broker.targetAt(List.of(websocketPort), "--websocket"), FAN_OUT));
        }
    }

    private void compareLoops(Lab lab) throws IOException {
        try (Deployment one = lab.skipcastOnCores(1);
                Deployment two = lab.skipcastOnCores(2)) {
            for (String flags : List.of(FAN_OUT, PAIRS)) {
                compare(
                        new Variant("One event loop", one, one.target(), flags),
                        new Variant("Two event loops", two, two.target(), flags));
            }
        }
    }

    private void compare(Variant... variants) throws IOException {
        for (Variant variant : variants) {
            warm(variant.broker, variant.target, List.of(variant.flags));
        }
        List<Figures> perCpu =
                Stream.generate(Figures::new).limit(variants.length).toList();
        List<Figures> perSecond =
                Stream.generate(Figures::new).limit(variants.length).toList();
        for (int run = 0; run < repeats * variants.length; run++) {
            int i = run % variants.length;
            Result result = runTimed(variants[i].broker, variants[i].target, variants[i].flags);
            perCpu.get(i).add(throughput(result));
            perSecond.get(i).add(result.deliveriesPerSecond() / 1e3);
        }
        for (int i = 0; i < variants.length; i++) {
            speeds.row(
                    variants[i].name,
                    "`" + variants[i].flags + "`",
                    perCpu.get(i),
                    perSecond.get(i),
                    ratio(perCpu.get(i).median(), perCpu.get(0).median()));
        }
    }
}
