package io.skipcast.benchmarks.storage;

import io.skipcast.benchmarks.process.ClientJobs;
import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.Scratch;
import io.skipcast.benchmarks.process.SocketClient;
import io.skipcast.benchmarks.process.ThreeBrokers;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Very many sessions that are away through broadcasts and faults. A message that is missing or out of order fails the run. */
@Command(
        name = "offline",
        description = "Broadcast to offline sessions, restart, kill and wipe brokers, and have a sample return.",
        mixinStandardHelpOptions = true,
        showDefaultValues = true)
public final class OfflineSessions implements Callable<Integer> {
    private static final int PAYLOAD_BYTES = 1_000;

    @Option(names = "--sessions", description = "Persistent sessions, which are all offline.")
    private int sessions = 100_000;

    @Option(names = "--broadcasts", description = "Messages of 1 KB for all of them.")
    private int broadcasts = 10_000;

    @Option(names = "--sample", description = "Sessions that return together, each on another broker than before.")
    private int sample = 1_000;

    private final Markdown results = new Markdown("Step", "Result");

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (sample < 1 || sample > Math.min(sessions, 5_000) || broadcasts < 1) {
            throw new RunFailure("--sample is from 1 to 5,000 and at most --sessions, and --broadcasts at least 1");
        }
        try (Scratch scratch = new Scratch("offline")) {
            try (ThreeBrokers brokers = new ThreeBrokers(scratch.path())) {
                run(brokers.awaitWhole());
            }
            scratch.succeed();
        }
        System.out.println(results);
        return 0;
    }

    private void run(ThreeBrokers brokers) throws IOException, InterruptedException {
        note(
                "Make the sessions, s",
                ClientJobs.run(
                        sessions,
                        64,
                        i -> new SocketClient(brokers.get(i).mqttPort(), "s" + i, true, 512)
                                .subscribe("news", 1)
                                .disconnect()));
        note("Disk of each broker with the sessions alone, MB", brokers.diskMegabytes());
        note("Broadcast, s", ClientJobs.run(1, 1, only -> {
            try (SocketClient publisher = new SocketClient(brokers.get(0).mqttPort(), "p", false, 64 << 10)) {
                for (int i = 0; i < broadcasts; i++) {
                    publisher.publish("news", ClientJobs.numbered(i, PAYLOAD_BYTES), false);
                }
                publisher.awaitAcknowledgements(0);
            }
        }));
        note("Rolling restart, s", ClientJobs.run(3, 1, i -> brokers.restart(i, "TERM", false)));
        note("Kill one until all is replicated, s", ClientJobs.run(1, 1, only -> brokers.restart(1, "KILL", false)));
        note(
                "Kill and wipe one until all is replicated, s",
                ClientJobs.run(1, 1, only -> brokers.restart(2, "KILL", true)));
        note("Disk of each broker, MB", brokers.diskMegabytes());
        note("Live heap of the three, MB", brokers.liveHeapMegabytes());
        long[] connackNanos = new long[sample];
        note("The sample gets every message in order, s", ClientJobs.run(sample, sample, i -> {
            int session = (int) ((long) i * sessions / sample);
            long start = System.nanoTime();
            try (SocketClient client =
                    new SocketClient(brokers.get(session + 1).mqttPort(), "s" + session, true, 16 << 10)) {
                connackNanos[i] = System.nanoTime() - start;
                if (!client.sessionPresent()) {
                    throw new IOException("s" + session + " has lost its session");
                }
                for (int number = 0; number < broadcasts; number++) {
                    ClientJobs.expect(number, client.receive());
                }
                client.disconnect();
            }
        }));
        Arrays.sort(connackNanos);
        note("Its median CONNACK, s", connackNanos[sample / 2] / 1e9);
        note("Its slowest CONNACK, s", connackNanos[sample - 1] / 1e9);
    }

    private void note(String step, Object result) {
        System.err.println(step + ": " + Markdown.show(result));
        results.row(step, result);
    }
}
