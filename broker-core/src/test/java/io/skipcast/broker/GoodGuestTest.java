package io.skipcast.broker;

import static io.skipcast.broker.Waits.collect;
import static io.skipcast.broker.Waits.next;
import static io.skipcast.broker.Waits.publish;
import static io.skipcast.broker.Waits.refusal;
import static io.skipcast.broker.Waits.result;
import static io.skipcast.broker.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.skipcast.broker.testing.TestCluster;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GoodGuestTest {
    /** JUnit's watchdog, and the JDK's thread behind the one Cleaner that all Vert.x instances share. */
    private static final String SHARED_THREADS = "junit.*|Cleaner-\\d+";

    private final Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();

    @TempDir
    Path data;

    private void assertNoThreadIsLeft() {
        soon().pollInSameThread()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> !threadsBefore.contains(thread)
                                && !thread.getName().matches(SHARED_THREADS))
                        .isEmpty());
    }

    private static ServerSocket occupy(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }

    @Test
    void closeLeavesNoThreadPortLockOrSystemProperty() throws Exception {
        Map<Object, Object> properties = new HashMap<>(System.getProperties());
        int port = TestCluster.freePort();
        Broker.Builder builder = Broker.builder()
                .mqttPort(0)
                .websocketPort(0)
                .linkPort(0)
                .clusterPort(port)
                .join("127.0.0.1:" + port)
                .dataDir(data);
        List<Integer> ports;
        try (Broker broker = builder.start()) {
            BlockingQueue<Message> received = collect(broker, "t");
            result(publish(broker, "t", "x"));
            next(received);
            ports = Stream.of(Port.values())
                    .flatMap(kind -> broker.port(kind).stream().boxed())
                    .toList();
        }

        assertThat(ports).hasSize(4);
        for (int bound : ports) {
            occupy(bound).close();
        }
        Broker.builder().dataDir(data).start().close();
        assertNoThreadIsLeft();
        // The JDK itself fills in the time zone when it is first asked for.
        assertThat(System.getProperties().entrySet())
                .filteredOn(entry -> !entry.getKey().equals("user.timezone"))
                .isSubsetOf(properties.entrySet());
    }

    @ParameterizedTest
    @ValueSource(strings = {"websocket.port", "cluster.link-port", "cluster.port"})
    void aBusyPortIsNamedAndTheFailedStartReleasesEverything(String key) throws Exception {
        int mqttPort = TestCluster.freePort();
        MeterRegistry meters = new SimpleMeterRegistry();
        try (ServerSocket busy = occupy(0)) {
            Broker.Builder builder = Broker.builder()
                    .mqttPort(mqttPort)
                    .dataDir(data)
                    .meterRegistry(meters)
                    .join("127.0.0.1:" + busy.getLocalPort())
                    .linkPort(0)
                    .set(key, Integer.toString(busy.getLocalPort()));
            assertThatThrownBy(builder::start)
                    .isInstanceOf(BrokerException.class)
                    .hasMessageContaining("127.0.0.1:" + busy.getLocalPort() + " (" + key + ")")
                    .hasMessageNotContaining("\n");
        }

        assertThat(meters.getMeters()).isEmpty();
        Broker.builder().mqttPort(mqttPort).dataDir(data).start().close();
        assertNoThreadIsLeft();
    }

    @Test
    void aLockedDirectoryIsNamedAndItsOwnerRunsOn() throws Exception {
        try (Broker owner = Broker.builder().dataDir(data).start()) {
            assertThatThrownBy(Broker.builder().dataDir(data)::start)
                    .isInstanceOf(BrokerException.class)
                    .hasMessageContaining(data.toString());
            assertThat(refusal(owner.publish(Message.builder("t")
                            .text("x")
                            .retain(true)
                            .qos(Qos.AT_LEAST_ONCE)
                            .build())))
                    .isNull();
        }
    }

    @Test
    void borrowsTheHostsVertxAndRegistryAndGivesThemBack() throws Exception {
        Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
        MeterRegistry meters = new SimpleMeterRegistry();
        Meter hostsOwn = meters.counter("host.requests");
        Function<String, Broker> start = name -> Broker.builder()
                .name(name)
                .mqttPort(0)
                .vertx(vertx)
                .meterRegistry(meters)
                .start();
        try (Broker first = start.apply("first")) {
            int port;
            try (Broker second = start.apply("second")) {
                port = second.port(Port.MQTT).orElseThrow();
                result(publish(second, "t", "x"));
                assertThat(meters.get("skipcast.messages.received")
                                .tag("broker", "second")
                                .functionCounter()
                                .count())
                        .isEqualTo(1);
                assertThat(meters.get("skipcast.ready").gauges())
                        .extracting(Gauge::value)
                        .containsExactly(1.0, 1.0);
            }
            occupy(port).close();
            assertThat(meters.get("skipcast.ready").gauges()).hasSize(1);
            assertThat(refusal(publish(first, "t", "x"))).isNull();
        }

        assertThat(meters.getMeters()).containsExactly(hostsOwn);
        assertThat(meters.isClosed()).isFalse();
        assertThat(result(vertx.executeBlocking(() -> "alive").toCompletionStage()))
                .isEqualTo("alive");
        vertx.close().await();
    }

    @Test
    void neverBlocksTheHostsEventLoop() throws Exception {
        Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
        Executor loop = task -> vertx.runOnContext(ignored -> task.run());
        try (Broker broker = Broker.builder()
                .vertx(vertx)
                .set("embedding.publish-buffer", "1KiB")
                .start()) {
            assertThatThrownBy(
                            () -> result(CompletableFuture.runAsync(() -> broker.subscribe("t", message -> {}), loop)))
                    .hasMessageContaining("use subscribeAsync()");

            List<CompletionStage<Void>> publishes = result(CompletableFuture.supplyAsync(
                    () -> Stream.generate(() -> broker.publish("t", new byte[600], Qos.AT_LEAST_ONCE))
                            .limit(2)
                            .toList(),
                    loop));
            assertThat(refusal(publishes.get(0))).isNull();
            assertThat(refusal(publishes.get(1))).isEqualTo(PublishException.Reason.BUSY);

            loop.execute(broker::close);
            result(broker.whenClosed());
        }
        vertx.close().await();
    }

    @Test
    void noCodeExitsSetsAPropertyOrInstallsAHook() {
        ArchRuleDefinition.noClasses()
                .should()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .callMethod(System.class, "setProperty", String.class, String.class)
                .orShould()
                .callMethod(Runtime.class, "exit", int.class)
                .orShould()
                .callMethod(Runtime.class, "halt", int.class)
                .orShould()
                .callMethod(Runtime.class, "addShutdownHook", Thread.class)
                .check(new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .importPackages("io.skipcast.broker"));
    }
}
