package io.skipcast.benchmarks.storage;

import io.skipcast.benchmarks.process.ClientJobs;
import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.Scratch;
import io.skipcast.benchmarks.process.SocketClient;
import io.skipcast.benchmarks.process.ThreeBrokers;
import io.skipcast.benchmarks.process.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** State that is many times the heap. A message that is missing or out of order fails the run. */
@Command(
        name = "backlog",
        description = "Store and deliver a backlog, and then retained messages, that far exceed the heap.",
        mixinStandardHelpOptions = true,
        showDefaultValues = true)
public final class LargeBacklog implements Callable<Integer> {
    private static final int MESSAGE_BYTES = 10_000;
    private static final int RETAINED_BYTES = 1_000;
    private static final int READERS = 50;
    private static final long PACED_BYTES_PER_SECOND = 10_000_000;
    private static final long EMPTY_MEGABYTES = 100;

    @Option(
            names = "--megabytes",
            description = "The backlog, in messages of 10 KB. The disk needs room for twice as much.")
    private int megabytes = 10_000;

    @Option(names = "--sessions", description = "The offline sessions that it is spread over.")
    private int sessions = 1_000;

    @Option(names = "--retained", description = "Retained messages of 1 KB.")
    private int retained = 2_000_000;

    @Option(
            names = "--probe-seconds",
            description = "How long a live subscriber is timed at rest, and beside a paced drain.")
    private int probeSeconds = 10;

    private final Markdown results = new Markdown("Step", "Result");

    @Override
    public Integer call() throws IOException, InterruptedException {
        int each = (int) (megabytes * 1_000_000L / MESSAGE_BYTES / Math.max(1, sessions));
        if (each < 10 || sessions < 1 || retained < 1) {
            throw new RunFailure("each session needs 10 messages or more, and --retained at least 1");
        }
        try (Scratch scratch = new Scratch("backlog")) {
            if (scratch.path().toFile().getUsableSpace()
                    < 3 * (megabytes * 1_000_000L + (long) retained * RETAINED_BYTES)) {
                throw new RunFailure("the disk is too small; lower --megabytes");
            }
            try (ThreeBrokers brokers = new ThreeBrokers(scratch.path())) {
                brokers.awaitWhole();
                ClientJobs.run(
                        sessions,
                        16,
                        i -> new SocketClient(brokers.get(i).mqttPort(), "s" + i, true, 512)
                                .subscribe("inbox/" + i, 1)
                                .disconnect());
                fill(brokers, "a tenth", 0, each / 10);
                fill(brokers, "all", each / 10, each);
                drain(brokers, each);
                retain(brokers);
            }
            scratch.succeed();
        }
        System.out.println(results);
        return 0;
    }

    private void fill(ThreeBrokers brokers, String label, int from, int to) throws IOException, InterruptedException {
        note("Store up to " + label + ", s", ClientJobs.run(3, 3, part -> {
            try (SocketClient publisher = new SocketClient(brokers.get(part).mqttPort(), "p" + part, false, 64 << 10)) {
                for (int number = from; number < to; number++) {
                    for (int session = part; session < sessions; session += 3) {
                        publisher.publish("inbox/" + session, ClientJobs.numbered(number, MESSAGE_BYTES), false);
                    }
                }
                publisher.awaitAcknowledgements(0);
            }
        }));
        note("Disk of each broker with " + label + ", MB", brokers.diskMegabytes());
        note("Live heap of the three with " + label + ", MB", brokers.liveHeapMegabytes());
        note("Cold start with " + label + ", s", brokers.coldStartSeconds());
    }

    private void drain(ThreeBrokers brokers, int each) throws IOException, InterruptedException {
        Duration probe = Duration.ofSeconds(probeSeconds);
        LiveProbe.p99Millis(brokers, probe);
        note("Live p99 at rest, ms", LiveProbe.p99Millis(brokers, probe));
        AtomicBoolean paced = new AtomicBoolean(true);
        FutureTask<Double> draining = new FutureTask<>(
                () -> ClientJobs.run(sessions, READERS, session -> read(brokers, session, each, paced)));
        new Thread(draining, "drain").start();
        LiveProbe.p99Millis(brokers, probe);
        note("Live p99 while clients take 10 MB/s, ms", LiveProbe.p99Millis(brokers, probe));
        paced.set(false);
        note(
                "Live p99 while clients take all that they can, ms",
                LiveProbe.p99Millis(brokers, () -> !draining.isDone()));
        try {
            note("Deliver all in order, s", draining.get());
        } catch (ExecutionException e) {
            throw new RunFailure(String.valueOf(e.getCause()));
        }
        awaitEmpty(brokers, "the backlog");
    }

    private void read(ThreeBrokers brokers, int session, int count, AtomicBoolean paced) throws IOException {
        try (SocketClient client = new SocketClient(brokers.get(session).mqttPort(), "s" + session, true, 32 << 10)) {
            for (int number = 0; number < count; number++) {
                ClientJobs.expect(number, client.receive());
                LockSupport.parkNanos(
                        paced.get() ? 1_000_000_000L * MESSAGE_BYTES * READERS / PACED_BYTES_PER_SECOND : 0);
            }
            client.disconnect();
        }
    }

    private void retain(ThreeBrokers brokers) throws IOException, InterruptedException {
        note("Retain, s", setRetained(brokers, RETAINED_BYTES));
        note("Disk of each broker with the retained messages, MB", brokers.diskMegabytes());
        note("Live heap of the three with them, MB", brokers.liveHeapMegabytes());
        note("Deliver them all to one subscriber, s", ClientJobs.run(1, 1, only -> {
            try (SocketClient client =
                    new SocketClient(brokers.get(0).mqttPort(), "all", false, 64 << 10).subscribe("state/#", 1)) {
                BitSet seen = new BitSet();
                for (int i = 0; i < retained; i++) {
                    seen.set(client.receive().getInt());
                }
                if (seen.cardinality() != retained) {
                    throw new IOException("some retained messages came twice");
                }
            }
        }));
        note("Delete them, s", setRetained(brokers, 0));
        awaitEmpty(brokers, "the retained messages");
    }

    private double setRetained(ThreeBrokers brokers, int bytes) throws InterruptedException {
        return ClientJobs.run(3, 3, part -> {
            try (SocketClient publisher = new SocketClient(brokers.get(part).mqttPort(), "p" + part, false, 64 << 10)) {
                for (int i = part; i < retained; i += 3) {
                    publisher.publish("state/" + i, bytes == 0 ? new byte[0] : ClientJobs.numbered(i, bytes), true);
                }
                publisher.awaitAcknowledgements(0);
            }
        });
    }

    private void awaitEmpty(ThreeBrokers brokers, String after) throws InterruptedException {
        note(
                "Until each disk holds under 100 MB after " + after + ", s",
                ClientJobs.run(
                        1,
                        1,
                        only -> Wait.until(
                                "the disk to be given back",
                                () -> Collections.max(brokers.diskMegabytes()) < EMPTY_MEGABYTES)));
    }

    private void note(String step, Object result) {
        System.err.println(step + ": " + Markdown.show(result));
        results.row(step, result);
    }
}
