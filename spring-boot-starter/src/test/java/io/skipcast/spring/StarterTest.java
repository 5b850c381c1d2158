package io.skipcast.spring;

import static io.skipcast.spring.Applications.health;
import static io.skipcast.spring.Applications.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import io.micrometer.core.instrument.MeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.ClusterStatus;
import io.skipcast.broker.Message;
import io.skipcast.broker.Port;
import io.skipcast.broker.Qos;
import io.skipcast.broker.testing.TestCluster;
import io.skipcast.kafka.KafkaBridge;
import io.skipcast.localkafka.LocalKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

class StarterTest {
    @Component
    static class Dashboard {
        final BlockingQueue<Message> readings = new LinkedBlockingQueue<>();

        Dashboard(Broker broker) {
            broker.subscribe("telemetry/#", readings::add);
        }
    }

    static class Listener {
        final BlockingQueue<Message> readings = new LinkedBlockingQueue<>();

        @SkipcastListener("telemetry/#")
        void hear(Message reading) {
            readings.add(reading);
        }
    }

    static class Bridge {
        @Bean
        KafkaBridge kafkaBridge() {
            return new KafkaBridge();
        }
    }

    /** Depends on the broker, so left to itself Spring would destroy it first. */
    static class Database implements DisposableBean {
        final Broker broker;
        ClusterStatus.State brokerWhenDestroyed;

        Database(Broker broker) {
            this.broker = broker;
        }

        @Override
        public void destroy() {
            brokerWhenDestroyed = broker.cluster().state();
        }
    }

    @Test
    void aLoneBrokerServesClientsShowsInActuatorAndDrainsBeforeBeansGo() throws Exception {
        Database database;
        try (var application = Applications.with(Dashboard.class, Database.class)
                .run("--skipcast.name=boot", "--skipcast.mqtt.port=0")) {
            database = application.getBean(Database.class);
            application.pause();
            application.restart();
            var client = Mqtt5Client.builder()
                    .serverHost("127.0.0.1")
                    .serverPort(
                            application.getBean(Broker.class).port(Port.MQTT).orElseThrow())
                    .buildBlocking();
            client.connect();
            client.publishWith().topic("telemetry/7").qos(MqttQos.AT_LEAST_ONCE).send();
            client.disconnect();

            assertThat(next(application.getBean(Dashboard.class)).topic()).isEqualTo("telemetry/7");
            assertThat(health(application).getStatus()).isEqualTo(Status.UP);
            assertThat(application
                            .getBean(MeterRegistry.class)
                            .get("skipcast.messages.received")
                            .tag("broker", "boot")
                            .functionCounter()
                            .count())
                    .isEqualTo(1);
            assertThat(application.getBeansOfType(HazelcastInstance.class)).isEmpty();
            assertThat(Hazelcast.getAllHazelcastInstances()).isEmpty();
        }
        assertThat(database.brokerWhenDestroyed).isEqualTo(ClusterStatus.State.STOPPED);
    }

    @Test
    void clustersWithABrokerOutsideSpringAndReplicatesToIt() throws Exception {
        int own = TestCluster.freePort();
        int other = TestCluster.freePort();
        Map<String, String> shared = Map.of(
                "cluster.join",
                "127.0.0.1:" + own + ",127.0.0.1:" + other,
                "cluster.bootstrap-size",
                "2",
                "cluster.link-port",
                "0",
                "cluster.lease",
                "10s",
                "cluster.eviction-timeout",
                "15s");
        var boot = Applications.with(Listener.class).properties("skipcast.embedding.wait=1s");
        Broker.Builder plain = Broker.builder().name("plain").clusterPort(other);
        shared.forEach((key, value) -> {
            boot.properties("skipcast." + key + "=" + value);
            plain.set(key, value);
        });
        try (var application = boot.run("--skipcast.name=boot", "--skipcast.cluster.port=" + own)) {
            assertThat(health(application).getStatus()).isEqualTo(Status.OUT_OF_SERVICE);
            assertThat(health(application).getDetails()).containsKey("waitingFor");

            // The listener outlasts a subscription that was asked for after its own.
            assertThatThrownBy(() -> application.getBean(Broker.class).subscribe("a", message -> {}))
                    .satisfies(failure -> assertThat(
                                    new BrokerFailureAnalyzer().analyze(failure).getAction())
                            .contains("@SkipcastListener"));

            try (Broker peer = plain.start()) {
                peer.awaitReady(Duration.ofSeconds(90));

                result(peer.publish(Message.builder("telemetry/1")
                        .text("21")
                        .retain(true)
                        .qos(Qos.AT_LEAST_ONCE)
                        .build()));

                assertThat(application.getBean(Listener.class).readings.poll(60, TimeUnit.SECONDS))
                        .extracting(Message::text)
                        .isEqualTo("21");
                assertThat(health(application).getStatus()).isEqualTo(Status.UP);
                assertThat(health(application).getDetails()).containsEntry("brokers", List.of("boot", "plain"));
                assertThat(Hazelcast.getAllHazelcastInstances()).hasSize(2);
            }
            application.getBean(Broker.class).close();
            assertThat(health(application).getStatus()).isEqualTo(Status.DOWN);
        }
    }

    @Test
    void aPluginBeanCarriesAWillThroughKafka(@TempDir Path folder) throws Exception {
        var boot = Applications.with(Dashboard.class, Bridge.class);
        try (LocalKafka kafka = new LocalKafka(folder).start()) {
            kafka.createTopic("departures", 1);
            try (var application = boot.run(
                    "--skipcast.mqtt.port=0",
                    "--skipcast.kafka.properties.bootstrap.servers=" + kafka.bootstrapServers(),
                    "--skipcast.kafka.out[0].from=gone",
                    "--skipcast.kafka.out[0].to=departures",
                    "--skipcast.kafka.out[0].key=${client}",
                    "--skipcast.kafka.in[0].from=departures",
                    "--skipcast.kafka.in[0].to=telemetry/\\${key}",
                    "--skipcast.kafka.in[0].retain=true",
                    "--skipcast.kafka.in[0].echo=true",
                    "--skipcast.kafka.in[0].start=earliest",
                    "--key=a property that must not fill the escaped placeholder")) {
                Broker broker = application.getBean(Broker.class);
                Mqtt5Client.builder()
                        .identifier("sensor")
                        .serverHost("127.0.0.1")
                        .serverPort(broker.port(Port.MQTT).orElseThrow())
                        .buildBlocking()
                        .connectWith()
                        .willPublish()
                        .topic("gone")
                        .payload(new byte[1])
                        .applyWillPublish()
                        .send();
                broker.disconnect("sensor");

                assertThat(next(application.getBean(Dashboard.class)).topic()).isEqualTo("telemetry/sensor");
            }
        }
    }

    @Test
    void canBeTurnedOff() {
        try (var application = Applications.with().run("--skipcast.enabled=false")) {
            assertThat(application.getBeansOfType(Broker.class)).isEmpty();
        }
    }

    @Test
    void aMisspeltKeyStopsTheStartAndIsNamed() {
        assertThatThrownBy(() -> Applications.with().run("--skipcast.mqtt.prot=0"))
                .satisfies(failure -> assertThat(
                                new BrokerFailureAnalyzer().analyze(failure).getDescription())
                        .contains("unknown key mqtt.prot; the nearest is mqtt.port"));
    }

    @ParameterizedTest
    @CsvSource({
        "netty, io.netty.buffer.ByteBuf",
        "jackson-2-bom, com.fasterxml.jackson.core.JsonParser",
        "kafka, org.apache.kafka.clients.consumer.Consumer",
        "hazelcast, com.hazelcast.core.Hazelcast",
        "micrometer, io.micrometer.core.instrument.Meter"
    })
    void theseTestsRunOnBootsVersionOf(String library, Class<?> type) throws IOException {
        String version = Path.of(
                        type.getProtectionDomain().getCodeSource().getLocation().getPath())
                .getParent()
                .getFileName()
                .toString();
        assertThat(Files.readAllLines(Path.of(System.getProperty("boot.bom"))))
                .filteredOn(line -> line.contains("<" + library + ".version>"))
                .singleElement()
                .asString()
                .contains(">" + version + "<");
    }

    private static Message next(Dashboard dashboard) throws InterruptedException {
        return Objects.requireNonNull(dashboard.readings.poll(60, TimeUnit.SECONDS), "no message came");
    }
}
