package io.skipcast.server.bench;

import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** Who publishes what to whom, how fast, and for how long. */
public final class Workload {
    private static final int MAX_CLIENTS = 1_000_000;
    private static final int MAX_TOPICS = 10_000_000;
    private static final int MAX_PAYLOAD_BYTES = 16 << 20;
    private static final int MAX_CHURN = 100_000;
    private static final int MAX_SECONDS = 1_000_000;

    @Option(
            names = {"-p", "--publishers"},
            paramLabel = "N",
            description = "Publishers (default: 1).")
    int publishers = 1;

    @Option(
            names = {"-s", "--subscribers"},
            paramLabel = "N",
            description = "Subscribers (default: 1).")
    int subscribers = 1;

    @Option(
            names = {"-t", "--topics"},
            paramLabel = "N",
            description =
                    "Topics, dealt out in turn to the publishers and to the subscribers (default: 1). "
                            + "With more topics than clients, a publisher walks over several, and a subscriber has several filters.")
    int topics = 1;

    @Option(
            names = {"-f", "--fan-in"},
            description = "Every subscriber takes all topics, by a wildcard.")
    boolean fanIn;

    @Option(
            names = {"-q", "--qos"},
            paramLabel = "QOS",
            description = "0, 1 or 2 (default: 0).")
    int qos;

    @Option(
            names = {"-k", "--persistent"},
            description = "Persistent subscriber sessions, deleted afterwards.")
    boolean persistent;

    @Option(names = "--retain", description = "Publish retained messages, which stay on the broker.")
    boolean retain;

    @Option(
            names = {"-b", "--payload"},
            paramLabel = "BYTES",
            description = "At least 16 (default: 64).")
    int payloadBytes = 64;

    @Option(
            names = {"-w", "--window"},
            paramLabel = "N",
            description = "Closed loop: a publisher's messages that are not yet with all subscribers (default: 16).")
    int window = 16;

    @Option(
            names = {"-r", "--rate"},
            paramLabel = "N",
            description = "Open loop: messages a second in all. Latency counts from when each was due.")
    double rate;

    @Option(
            names = "--churn",
            paramLabel = "N",
            description = "More subscribers: this many join each second, and each leaves a second later.")
    int churn;

    @Option(
            names = {"-i", "--idle"},
            description = "Only connect and subscribe, and stay.")
    boolean idle;

    @Option(
            names = {"-W", "--warm-up"},
            paramLabel = "SECONDS",
            description = "Not measured (default: 2).")
    double warmUpSeconds = 2;

    @Option(
            names = {"-d", "--seconds"},
            paramLabel = "SECONDS",
            description = "Measured (default: 5).")
    double seconds = 5;

    @Option(
            names = {"-n", "--messages"},
            paramLabel = "N",
            description = "Measure this many messages of each publisher instead, with no warm-up.")
    long messages;

    @Option(
            names = {"-D", "--patience"},
            paramLabel = "SECONDS",
            description = "How long a silence at the end makes what is missing lost (default: 5).")
    double patienceSeconds = 5;

    @Option(
            names = "--settle",
            paramLabel = "SECONDS",
            description = "A pause after subscribing, for a cluster that confirms before all its nodes know.")
    double settleSeconds;

    /** Reads the flags of {@code skipcast bench}, of which the last of a kind counts. */
    public static Workload of(String flags) {
        Workload workload = new Workload();
        new CommandLine(workload)
                .setOverwrittenOptionsAllowed(true)
                .parseArgs(flags.strip().split(" +"));
        return workload;
    }

    void validate() {
        between("--publishers", publishers, 1, MAX_CLIENTS);
        between("--subscribers", subscribers, 0, MAX_CLIENTS);
        between("--topics", topics, 1, MAX_TOPICS);
        between("--qos", qos, 0, 2);
        between("--payload", payloadBytes, Stamp.BYTES, MAX_PAYLOAD_BYTES);
        between("--window", window, 1, 65_535);
        between("--rate", rate, 0, 100_000_000);
        between("--churn", churn, 0, MAX_CHURN);
        require(churn == 0 || (publishers == 1 && topics == 1), "--churn needs one publisher and one topic");
        between("--messages", messages, 0, Integer.MAX_VALUE);
        between("--warm-up", warmUpSeconds, 0, MAX_SECONDS);
        between("--seconds", seconds, 0, MAX_SECONDS);
        between("--patience", patienceSeconds, 0, MAX_SECONDS);
        between("--settle", settleSeconds, 0, MAX_SECONDS);
        long counters = (long) subscribers * new Layout(this).slots() + (long) publishers * window * 2;
        require(
                counters * Integer.BYTES < Runtime.getRuntime().maxMemory() / 2,
                "following every message would take more than half of the heap; use fewer clients or topics, or a smaller window");
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    private static void between(String flag, double value, int least, int most) {
        require(
                value >= least && value <= most,
                String.format(Locale.ROOT, "%s is from %,d to %,d", flag, least, most));
    }
}
