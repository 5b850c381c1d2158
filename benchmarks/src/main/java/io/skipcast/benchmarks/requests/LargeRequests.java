package io.skipcast.benchmarks.requests;

import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.Markdown;
import io.skipcast.benchmarks.process.Ports;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.Scratch;
import io.skipcast.benchmarks.process.ServeProcess;
import io.skipcast.benchmarks.process.SocketClient;
import io.skipcast.benchmarks.process.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Requests at two sizes: how their time grows, and how long they hold up another client. */
@Command(
        name = "requests",
        description = "Time large subscriptions and a burst of wills at two sizes, beside a bystander.",
        mixinStandardHelpOptions = true,
        showDefaultValues = true)
public final class LargeRequests implements Callable<Integer> {
    private static final int BUFFER_BYTES = 256 << 10;
    private static final int WILL_BYTES = 60_000;
    /** The bystander stays for what the broker does after it has answered. */
    private static final Duration AFTERMATH = Duration.ofMillis(250);

    @FunctionalInterface
    private interface Step {
        void run() throws IOException;
    }

    private record Timing(int size, double millis, double bystanderMillis) {}

    @Option(
            names = "--filters",
            description =
                    "Filters in one packet. There are a tenth as many retained messages, and a hundredth as many wills.")
    private int filters = 100_000;

    /** In the order of the rounds. */
    private final Map<String, List<Timing>> timings = new LinkedHashMap<>();

    private int port;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (filters < 1_000 || filters > 100_000) {
            throw new RunFailure("--filters is from 1,000 to 100,000");
        }
        try (Scratch scratch = new Scratch("requests")) {
            try (ServeProcess broker = new ServeProcess("b", scratch.path(), List.of(Child.jdk("java"), "-Xmx1g"))) {
                broker.set("limits.max-packet=8MiB").set("limits.wills=128MiB");
                // One subscriber takes all the wills.
                broker.set("limits.client-queue=128MiB").start();
                Wait.until(
                        "the broker to be ready",
                        () -> broker.get("/health/ready").isPresent());
                port = broker.mqttPort();
                // The first round warms the compilers up.
                for (int size : List.of(filters / 4, filters / 10, filters)) {
                    retained(size / 10);
                    cleanSession(size);
                    persistentSession(size);
                    wills(size / 100);
                }
            }
            scratch.succeed();
        }
        Markdown table = new Markdown("Request", "Size", "ms", "Size", "ms", "Ratio", "Bystander's longest wait, ms");
        timings.forEach((name, rounds) -> {
            Timing small = rounds.get(1);
            Timing large = rounds.get(2);
            table.row(
                    name,
                    small.size,
                    small.millis,
                    large.size,
                    large.millis,
                    large.millis / small.millis,
                    large.bystanderMillis);
        });
        System.out.println(table);
        return 0;
    }

    private void retained(int devices) throws IOException, InterruptedException {
        retain(devices, new byte[16]);
        try (SocketClient client = connect("retained", false)) {
            measure("Filters like `+/device7/commands`, one by one, with as many retained messages", devices, () -> {
                for (int i = 0; i < devices; i++) {
                    client.subscribe("+/device" + i + "/commands", 0).receive();
                }
            });
        }
        try (SocketClient client = connect("retained", false)) {
            List<String> all = filters(devices);
            measure("The same in one SUBSCRIBE", devices, () -> {
                client.subscribe(all, 0);
                for (int i = 0; i < devices; i++) {
                    client.receive();
                }
            });
        }
        retain(devices, new byte[0]);
    }

    private void cleanSession(int size) throws IOException, InterruptedException {
        List<String> all = filters(size);
        try (SocketClient client = connect("clean", false)) {
            measure("One SUBSCRIBE", size, () -> client.subscribe(all, 1));
            measure("One UNSUBSCRIBE", size, () -> client.unsubscribe(all));
            client.subscribe(all, 1);
            measure(
                    "The end of the session",
                    size,
                    () -> connect("clean", false).disconnect());
        }
    }

    private void persistentSession(int size) throws IOException, InterruptedException {
        List<String> all = filters(size);
        try (SocketClient client = connect("persistent", true)) {
            measure("One SUBSCRIBE, persistent", size, () -> client.subscribe(all, 1));
            measure("One UNSUBSCRIBE, persistent", size, () -> client.unsubscribe(all));
            client.subscribe(all, 1).disconnect();
        }
        measure("Resuming the session", size, () -> connect("persistent", true).disconnect());
        measure(
                "The end of the session, persistent",
                size,
                () -> connect("persistent", false).disconnect());
    }

    private void wills(int count) throws IOException, InterruptedException {
        List<SocketClient> clients = new ArrayList<>();
        try (SocketClient watcher = connect("watcher", false).subscribe("gone", 1)) {
            SocketClient.Will will = new SocketClient.Will("gone", new byte[WILL_BYTES]);
            for (int i = 0; i < count; i++) {
                clients.add(new SocketClient(Ports.address(port), "w" + i, false, 512, will));
            }
            measure("Wills of 60 KB at once", count, () -> {
                for (SocketClient client : clients) {
                    client.close();
                }
                for (int i = 0; i < count; i++) {
                    watcher.receive();
                }
            });
        }
    }

    private void measure(String name, int size, Step step) throws IOException, InterruptedException {
        Bystander bystander = new Bystander(port);
        long start = System.nanoTime();
        step.run();
        double millis = (System.nanoTime() - start) / 1e6;
        Wait.hold(AFTERMATH);
        Timing timing = new Timing(size, millis, bystander.stop());

        timings.computeIfAbsent(name, unused -> new ArrayList<>()).add(timing);
    }

    private void retain(int devices, byte[] payload) throws IOException {
        try (SocketClient publisher = connect("publisher", false)) {
            for (int i = 0; i < devices; i++) {
                publisher.publish("site" + i + "/device" + i + "/commands", payload, true);
            }
            publisher.awaitAcknowledgements(0);
        }
    }

    private SocketClient connect(String clientId, boolean persistent) throws IOException {
        return new SocketClient(port, clientId, persistent, BUFFER_BYTES);
    }

    private static List<String> filters(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> "+/device" + i + "/commands")
                .toList();
    }
}
