package io.skipcast.benchmarks.kafka;

import io.skipcast.benchmarks.process.Agreement;
import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.Scratch;
import io.skipcast.benchmarks.process.ServeProcess;
import io.skipcast.benchmarks.process.SocketClient;
import io.skipcast.benchmarks.process.Wait;
import io.skipcast.localkafka.LocalKafka;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.JMException;
import javax.management.ObjectName;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Clients, each on its own key, leave together and come back together, each to the next broker. The brokers are processes of
 * their own. Kafka and the clients share this one.
 */
@Command(
        name = "resume",
        description = "Many clients return at once, and resume from their cursors.",
        mixinStandardHelpOptions = true,
        showDefaultValues = true)
public final class MassResume implements Callable<Integer> {
    private static final String TOPIC = "users";
    private static final int PARTITIONS = 12;
    private static final int BUFFER_BYTES = 2 << 10;

    @Option(names = "--clients", description = "Clients, and keys.")
    private int clients = 10_000;

    @Option(names = "--rate", description = "Records of 100 bytes a second, over all keys.")
    private int rate = 10_000;

    @Option(names = "--away", description = "Seconds for which the clients are away.")
    private int awaySeconds = 60;

    @Option(names = "--brokers", description = "Brokers, from 1 to 3.")
    private int brokerCount = 1;

    @Option(names = "--heap", description = "Each broker's heap.")
    private String heap = "1500m";

    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            description = "A broker setting, such as limits.replay-cache=32MiB.")
    private List<String> settings = new ArrayList<>();

    private final List<ServeProcess> brokers = new ArrayList<>();

    @Override
    public Integer call() throws Exception {
        if (clients < 1
                || clients > 20_000
                || rate < clients / 10 + 1
                || rate > 50_000
                || awaySeconds < 2
                || awaySeconds > 600
                || brokerCount < 1
                || brokerCount > 3) {
            throw new RunFailure(
                    "the limits are 20,000 clients, a tenth of that to 50,000 records a second, 2 to 600 s and 3 brokers");
        }
        try (Scratch scratch = new Scratch("resume");
                LocalKafka kafka = new LocalKafka(scratch.path().resolve("kafka")).start();
                KeyedFeed feed = new KeyedFeed(kafka, TOPIC, PARTITIONS, clients)) {
            try {
                startBrokers(scratch, kafka);
                try (LiveLatency live = new LiveLatency(brokers, clients)) {
                    System.out.println(leaveAndReturn(feed, live));
                }
            } finally {
                brokers.forEach(ServeProcess::close);
            }
            scratch.succeed();
        }
        return 0;
    }

    private void startBrokers(Scratch scratch, LocalKafka kafka) {
        for (int i = 0; i < brokerCount; i++) {
            brokers.add(new ServeProcess("b" + i, scratch.path(), List.of(Child.jdk("java"), "-Xmx" + heap)));
        }
        for (ServeProcess broker : brokers) {
            if (brokerCount > 1) {
                broker.join(brokers.stream().map(ServeProcess::clusterPort).toList());
            }
            broker.set("kafka.properties.bootstrap.servers=" + kafka.bootstrapServers());
            broker.set("kafka.in.from=" + TOPIC).set("kafka.in.to=users/${key}").set("kafka.in.replay=1h");
            settings.forEach(broker::set);
            broker.start();
        }
        Agreement.await(brokers);
        Wait.until(
                "the bridge",
                () -> brokers.stream()
                        .allMatch(broker -> broker.metric("kafka_partitions") == PARTITIONS / brokerCount));
    }

    private Markdown leaveAndReturn(KeyedFeed feed, LiveLatency live) throws InterruptedException, JMException {
        SocketClient[] sockets = new SocketClient[clients];
        String[] cursors = new String[clients];
        Together.each(clients, key -> sockets[key] = subscribe(key, key, "now"));
        AtomicBoolean stop = new AtomicBoolean();
        CompletableFuture<Void> feeding = CompletableFuture.runAsync(() -> feed.writeUntil(stop::get, rate));
        long leftAt = System.nanoTime();
        Together.each(clients, key -> {
            try (SocketClient socket = sockets[key]) {
                socket.receive();
                cursors[key] = socket.cursor();
            }
        });
        Wait.hold(Duration.ofSeconds(awaySeconds).minusNanos(System.nanoTime() - leftAt));

        long returnAt = System.nanoTime();
        Together.each(clients, key -> sockets[key] = subscribe(key, key + 1, cursors[key]));
        long subscribedAt = System.nanoTime();
        Wait.until("the replays to end", () -> brokers.stream().allMatch(broker -> broker.metric("replays") == 0));
        long caughtUpAt = System.nanoTime();
        long records = feed.written();
        long bytes = kafkaBytes("In");
        stop.set(true);
        feeding.join();

        requireExact(sockets, (int) (feed.written() / clients));
        long mostRead = brokers.stream()
                .mapToLong(broker -> broker.metric("kafka_replay_reads_total"))
                .max()
                .orElseThrow();
        double quiet = live.p99Millis((leftAt + returnAt) / 2, returnAt);
        double busy = live.p99Millis(returnAt, caughtUpAt);
        return new Markdown("Figure", "Value")
                .row("Clients, all exact", clients)
                .row("Brokers", brokerCount)
                .row("Records written until all had caught up", records)
                .row("Seconds until all had subscribed", (subscribedAt - returnAt) / 1e9)
                .row("Seconds until all had caught up", (caughtUpAt - returnAt) / 1e9)
                .row("Reads of a record for replays, on the broker with most", (double) mostRead / records)
                .row(
                        "The same by the bytes that Kafka sent, on average",
                        (double) (kafkaBytes("Out") - kafkaBytes("In")) / bytes / brokerCount)
                .row("Live p99 while they are away, ms", quiet)
                .row("Live p99 while they return, ms", busy)
                .row("Of the quiet value", busy / quiet);
    }

    /** Each client has had its key's first record, and must now get all the others once and in order. */
    private void requireExact(SocketClient[] sockets, int perKey) throws InterruptedException {
        AtomicInteger wrong = new AtomicInteger();
        Together.each(clients, key -> {
            try (SocketClient socket = sockets[key]) {
                for (int number = 1; number < perKey; number++) {
                    if (KeyedFeed.number(socket.receive()) != number) {
                        wrong.incrementAndGet();
                        return;
                    }
                }
            }
        });
        if (wrong.get() > 0) {
            throw new RunFailure(wrong + " clients missed a record, or got one twice or out of order");
        }
    }

    private SocketClient subscribe(int key, int broker, String from) throws IOException {
        return new SocketClient(brokers.get(broker % brokerCount).mqttPort(), "c" + key, false, BUFFER_BYTES)
                .subscribe("$with/from=" + from + "/users/" + key, 1);
    }

    private static long kafkaBytes(String direction) throws JMException {
        ObjectName meter =
                new ObjectName("kafka.server:type=BrokerTopicMetrics,name=Bytes" + direction + "PerSec,topic=" + TOPIC);
        return (Long) ManagementFactory.getPlatformMBeanServer().getAttribute(meter, "Count");
    }
}
