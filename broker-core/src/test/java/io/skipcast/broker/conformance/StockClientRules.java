package io.skipcast.broker.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.skipcast.broker.Port;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.eclipse.paho.mqttv5.client.IMqttMessageListener;
import org.eclipse.paho.mqttv5.client.MqttAsyncClient;
import org.eclipse.paho.mqttv5.common.MqttMessage;
import org.eclipse.paho.mqttv5.common.MqttSubscription;
import org.eclipse.paho.mqttv5.common.packet.MqttProperties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients that others wrote. */
abstract class StockClientRules extends Rules {
    private static final long PATIENCE_MILLIS = 30_000;

    private final List<String> received = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @CsvSource({"tcp, 3", "tcp, 4", "ws, 4"})
    void pahoForMqtt3(String scheme, int level) throws Exception {
        String uri = scheme.equals("ws")
                ? "ws://127.0.0.1:" + brokers.far().port(Port.WEBSOCKET).orElseThrow() + "/mqtt"
                : "tcp://127.0.0.1:" + brokers.farPort();
        MqttConnectOptions options = new MqttConnectOptions();
        options.setMqttVersion(level);
        try (MqttClient subscriber = new MqttClient(uri, id("s"), new MemoryPersistence());
                MqttClient publisher =
                        new MqttClient("tcp://127.0.0.1:" + brokers.nearPort(), id("p"), new MemoryPersistence())) {
            subscriber.connect(options);
            publisher.connect(options);
            subscriber.subscribe(topic + "/+", 2, (name, message) -> received.add(message + "@" + message.getQos()));

            for (int qos = 0; qos <= 2; qos++) {
                publisher.publish(topic + "/a", "m".getBytes(UTF_8), qos, false);
            }

            eventually(() -> assertThat(received).containsExactly("m@0", "m@1", "m@2"));
            publisher.disconnect(1);
            subscriber.disconnect(1);
        }
    }

    @Test
    void pahoForMqtt5() throws Exception {
        MqttAsyncClient subscriber = paho5(brokers.farPort(), "s");
        MqttAsyncClient publisher = paho5(brokers.nearPort(), "p");
        MqttProperties subscription = new MqttProperties();
        subscription.setSubscriptionIdentifiers(List.of(0));
        IMqttMessageListener listener = (name, message) ->
                received.add(name + " " + message.getProperties().getContentType());
        subscriber
                .subscribe(new MqttSubscription(topic, 2), null, null, listener, subscription)
                .waitForCompletion(PATIENCE_MILLIS);

        for (int qos = 0; qos <= 2; qos++) {
            MqttProperties properties = new MqttProperties();
            properties.setContentType("text/" + qos);
            publisher
                    .publish(topic, new MqttMessage(new byte[1], qos, false, properties))
                    .waitForCompletion(PATIENCE_MILLIS);
        }

        eventually(() -> assertThat(received).containsExactly(topic + " text/0", topic + " text/1", topic + " text/2"));
        for (MqttAsyncClient client : List.of(subscriber, publisher)) {
            client.disconnect(1).waitForCompletion(PATIENCE_MILLIS);
            client.close();
        }
    }

    @Test
    void theHiveMqClient() throws InterruptedException {
        Mqtt5BlockingClient subscriber = hiveMq(brokers.farPort());
        Mqtt5BlockingClient publisher = hiveMq(brokers.nearPort());
        try (Mqtt5BlockingClient.Mqtt5Publishes messages = subscriber.publishes(MqttGlobalPublishFilter.SUBSCRIBED)) {
            subscriber
                    .subscribeWith()
                    .topicFilter(topic + "/#")
                    .qos(MqttQos.EXACTLY_ONCE)
                    .send();

            for (MqttQos qos : MqttQos.values()) {
                Mqtt5Publish sent = Mqtt5Publish.builder()
                        .topic(topic + "/a")
                        .qos(qos)
                        .payload(new byte[50_000])
                        .responseTopic("answers")
                        .correlationData(new byte[] {1})
                        .userProperties()
                        .add("name", "value")
                        .applyUserProperties()
                        .build();
                publisher.publish(sent);

                assertThat(messages.receive(PATIENCE_MILLIS, TimeUnit.MILLISECONDS))
                        .contains(sent);
            }
        } finally {
            subscriber.disconnect();
            publisher.disconnect();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mqttv31", "mqttv311", "mqttv5"})
    void mosquittosTools(String version) throws Exception {
        assumeTrue(
                installed("mosquitto_sub") || "true".equals(System.getenv("CI")),
                "Mosquitto's clients are not installed");

        run("mosquitto_pub -V %s -p %d -q 2 -r -t %s/a -m hello".formatted(version, brokers.nearPort(), topic));
        String output = run(
                "mosquitto_sub -V %s -p %d -q 2 -t %s/# -v -C 1 -W 30".formatted(version, brokers.farPort(), topic));

        assertThat(output.strip()).isEqualTo(topic + "/a hello");
    }

    private MqttAsyncClient paho5(int port, String name) throws Exception {
        MqttAsyncClient client = new MqttAsyncClient("tcp://127.0.0.1:" + port, id(name), null);
        client.connect().waitForCompletion(PATIENCE_MILLIS);
        return client;
    }

    private static Mqtt5BlockingClient hiveMq(int port) {
        Mqtt5BlockingClient client =
                Mqtt5Client.builder().serverHost("127.0.0.1").serverPort(port).buildBlocking();
        client.connectWith()
                .restrictions()
                .topicAliasMaximum(4)
                .applyRestrictions()
                .send();
        return client;
    }

    private static boolean installed(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .anyMatch(directory -> new File(directory, program).canExecute());
    }

    private static String run(String command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder((command + " -h 127.0.0.1").split(" "))
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(process.waitFor(2 * PATIENCE_MILLIS, TimeUnit.MILLISECONDS))
                    .as(command)
                    .isTrue();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.exitValue()).as(output).isZero();
            return output;
        } finally {
            process.destroy();
        }
    }
}
