package io.skipcast.broker;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5ConnectBuilder;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/** A stock MQTT 5 client, connected to a broker. */
final class Remote implements AutoCloseable {
    final Mqtt5BlockingClient client;
    final boolean sessionPresent;
    private final Mqtt5BlockingClient.Mqtt5Publishes received;

    Remote(Broker broker, String clientId, UnaryOperator<Mqtt5ConnectBuilder> connect) {
        client = Mqtt5Client.builder()
                .identifier(clientId)
                .serverHost("127.0.0.1")
                .serverPort(broker.port(Port.MQTT).orElseThrow())
                .buildBlocking();
        received = client.publishes(MqttGlobalPublishFilter.ALL);
        sessionPresent =
                client.connect(connect.apply(Mqtt5Connect.builder()).build()).isSessionPresent();
    }

    static Remote clean(Broker broker, String clientId) {
        return new Remote(broker, clientId, connect -> connect);
    }

    static Remote persistent(Broker broker, String clientId) {
        return new Remote(broker, clientId, connect -> connect.cleanStart(false).sessionExpiryInterval(3600));
    }

    static Remote as(Broker broker, String user, String password) {
        return new Remote(
                broker,
                user + "-phone",
                connect -> connect.simpleAuth()
                        .username(user)
                        .password(bytes(password))
                        .applySimpleAuth());
    }

    static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    void subscribe(String filter) {
        client.subscribeWith().topicFilter(filter).qos(MqttQos.AT_LEAST_ONCE).send();
    }

    void publish(String topic, String text) {
        client.publishWith()
                .topic(topic)
                .qos(MqttQos.AT_LEAST_ONCE)
                .payload(bytes(text))
                .send();
    }

    Mqtt5Publish next() throws InterruptedException {
        return received.receive(30, TimeUnit.SECONDS).orElseThrow(() -> new AssertionError("no message came"));
    }

    String nextText() throws InterruptedException {
        return new String(next().getPayloadAsBytes(), StandardCharsets.UTF_8);
    }

    boolean connected() {
        return client.getState().isConnected();
    }

    @Override
    public void close() {
        if (connected()) {
            client.disconnect();
        }
        received.close();
    }
}
