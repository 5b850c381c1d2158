package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.as;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A broker with 256 MB and its default limits, in a JVM of its own that ends at the first lack of memory. */
class SmallHeapTest {
    private static final int CROWD = 5_000;
    private static final int DEAF_SUBSCRIBERS = 24;

    /** Each of a flood's three parts is larger than the heap. */
    private static final int FLOOD_MESSAGES = 4_500;

    private static final byte[] PAYLOAD = new byte[64 << 10];

    @TempDir
    Path folder;

    private final List<RawClient> opened = Collections.synchronizedList(new ArrayList<>());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicLong roundTrips = new AtomicLong();
    private volatile boolean over;
    private Process child;
    private int port;

    /** The child's program. It ends with its standard input, so it cannot outlive the test. */
    public static void main(String[] arguments) throws IOException {
        Broker broker = Broker.builder().configFile(Path.of(arguments[0])).start();
        System.out.println(broker.port(Port.MQTT).orElseThrow());
        System.in.read();
        Runtime.getRuntime().halt(0);
    }

    @BeforeEach
    void startChild() throws IOException {
        Files.writeString(folder.resolve("passwd"), SecuredBroker.passwords("user"));
        Files.writeString(folder.resolve("acl"), "user user\ntopic #\ntopic read $SYS/#");
        Path config = Files.writeString(folder.resolve("broker.yaml"), """
                data-dir: data
                mqtt: {port: 0}
                auth: {password-file: passwd, acl-file: acl}
                monitoring: {sys-interval: 200ms}
                """);
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-Xmx256m", "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError", "-XX:TieredStopAtLevel=1"));
        command.addAll(
                List.of("-cp", System.getProperty("java.class.path"), getClass().getName(), config.toString()));
        child = new ProcessBuilder(command)
                .redirectError(folder.resolve("log").toFile())
                .start();
        port = Integer.parseInt(child.inputReader().readLine());
    }

    @AfterEach
    void stopChild() throws Exception {
        System.out.println("The broker was alive: " + child.isAlive() + "\n" + Files.readString(folder.resolve("log")));
        child.destroyForcibly().waitFor();
        threads.shutdownNow();
        List.copyOf(opened).forEach(RawClient::close);
    }

    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void aWellBehavedClientIsServedThroughout() throws Exception {
        RawClient speaker = open().connect(as("user", "speaker"));
        RawClient listener = open().connect(as("user", "listener")).subscribe("good", 1);
        Future<?> conversation = threads.submit(() -> converse(speaker, listener));

        for (int i = 0; i < DEAF_SUBSCRIBERS; i++) {
            open().connect(as("user", "deaf" + i)).subscribe("flood/" + i, 0);
        }
        for (int i = 0; i < DEAF_SUBSCRIBERS; i++) {
            open().connect(as("user", "stored" + i).persistent()).subscribe("stored/" + i, 1);
        }
        RawClient flooder = open().connect(as("user", "flooder"));
        served(
                "a flood for subscribers that never read",
                () -> flood(flooder, i -> post("flood/" + i % DEAF_SUBSCRIBERS, PAYLOAD)));
        served(
                "a flood of retained messages",
                () -> flood(flooder, i -> post("retained/" + i, PAYLOAD).qos(1).retained()));
        served(
                "a flood for stored sessions",
                () -> flood(
                        flooder,
                        i -> post("stored/" + i % DEAF_SUBSCRIBERS, PAYLOAD).qos(1)));

        RawClient hoarder = open().connect(as("user", "hoarder"));
        served(
                "long subscriptions, which would fill the heap",
                () -> IntStream.range(0, 300)
                        .forEach(batch -> hoarder.trySubscribe(
                                new Properties(),
                                0,
                                IntStream.range(0, 100)
                                        .mapToObj(i -> batch + "/" + i + "x".repeat(4_000))
                                        .toArray(String[]::new))));

        // The queues stay full, and the flood goes on in small messages.
        Future<?> chatter = threads.submit(() -> chatter(flooder));
        List<RawClient> unfinished = new ArrayList<>();
        served("sockets that never finish CONNECT", () -> {
            byte[] startOfLargeConnect = Arrays.copyOf(Packets.hex("10 80 80 20 00 04 4d 51 54 54 05"), 4_000);
            IntStream.range(0, CROWD).forEach(i -> unfinished.add(open().send(startOfLargeConnect)));
        });
        served("a crowd that connects and reconnects", () -> {
            connectAtOnce().forEach(RawClient::close);
            connectAtOnce().forEach(RawClient::ping);
        });
        served("the end of the unfinished", () -> unfinished.forEach(RawClient::expectClosed));

        over = true;
        conversation.get();
        chatter.get();
        hoarder.disconnect();
        assertThat(counter("messages/dropped/broker-queues-full")).isPositive();
        assertThat(counter("publishes/refused"))
                .as("retained and stored messages are on the disk")
                .isZero();
        assertThat(counter("refused/user/subscriptions")).isPositive();
        assertThat(counter("connect/timeouts")).isGreaterThanOrEqualTo(CROWD);
        assertThat(Files.readString(folder.resolve("log"))).doesNotContain("OutOfMemory");
    }

    private void converse(RawClient speaker, RawClient listener) {
        while (!over) {
            String text = String.valueOf(roundTrips.get());
            speaker.publish(post("good", text).qos(1));
            assertThat(listener.receive().text()).isEqualTo(text);
            roundTrips.incrementAndGet();
            LockSupport.parkNanos(5_000_000);
        }
    }

    private void served(String trial, Runnable load) {
        long before = roundTrips.get();
        long startMillis = System.currentTimeMillis();
        load.run();
        soon().alias("round trips during " + trial).until(() -> roundTrips.get() > before + 1);
        System.out.printf(
                "%s: %d round trips in %d ms%n",
                trial, roundTrips.get() - before, System.currentTimeMillis() - startMillis);
    }

    /** Publishes as fast as the socket and Receive Maximum allow. */
    private static void flood(RawClient client, IntFunction<Packets.Post> messages) {
        int unanswered = 0;
        for (int i = 0; i < FLOOD_MESSAGES; i++) {
            Packets.Post message = messages.apply(i);
            client.post(message);
            unanswered += message.qos();
            for (; unanswered > (i == FLOOD_MESSAGES - 1 ? 0 : 1_000); unanswered--) {
                client.expect(PacketType.PUBACK);
            }
        }
        client.ping();
    }

    private void chatter(RawClient client) {
        byte[] batch = Packets.join(IntStream.range(0, 1_000)
                .mapToObj(i -> post("flood/" + i % DEAF_SUBSCRIBERS, "x").bytes(Version.MQTT_5, 0))
                .toArray(byte[][]::new));
        for (int i = 0; i < 500 && !over; i++) {
            client.send(batch);
        }
    }

    /** On a busy machine the broker may tell some to try again, as real clients then do. */
    private List<RawClient> connectAtOnce() {
        List<RawClient> connected = new ArrayList<>();
        List<Integer> missing = IntStream.range(0, CROWD).boxed().toList();
        for (int round = 0; round < 5 && !missing.isEmpty(); round++) {
            Map<Integer, RawClient> trying = new LinkedHashMap<>();
            missing.forEach(i -> trying.put(i, open().greet(as("user", "crowd" + i))));
            List<Integer> refused = new ArrayList<>();
            trying.forEach((i, client) -> {
                int code = client.expect(PacketType.CONNACK).code();
                assertThat(code).isIn(0, Reason.SERVER_UNAVAILABLE.code());
                if (code == 0) {
                    connected.add(client);
                } else {
                    client.close();
                    refused.add(i);
                }
            });
            missing = refused;
        }
        assertThat(missing).isEmpty();
        return connected;
    }

    private long counter(String path) {
        return Long.parseLong(open().connect(as("user", ""))
                .subscribe("$SYS/brokers/+/" + path, 0)
                .receive()
                .text());
    }

    private RawClient open() {
        RawClient client = RawClient.open(port);
        opened.add(client);
        return client;
    }
}
