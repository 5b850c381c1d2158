package io.skipcast.examples.testing;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;

/** A stock MQTT client, connected to a port on loopback. */
public final class Device implements AutoCloseable {
    private final Mqtt5BlockingClient client;
    private final Mqtt5BlockingClient.Mqtt5Publishes received;

    public Device(int port) {
        this(port, null);
    }

    public Device(int port, String password) {
        var builder = Mqtt5Client.builder().serverHost("127.0.0.1").serverPort(port);
        if (password != null) {
            builder.simpleAuth()
                    .password(password.getBytes(StandardCharsets.UTF_8))
                    .applySimpleAuth();
        }
        client = builder.buildBlocking();
        received = client.publishes(MqttGlobalPublishFilter.ALL);
        client.connect();
    }

    public void subscribe(String filter) {
        client.subscribeWith().topicFilter(filter).send();
    }

    public void publish(String topic, String text) {
        client.publishWith()
                .topic(topic)
                .qos(MqttQos.AT_LEAST_ONCE)
                .payload(text.getBytes(StandardCharsets.UTF_8))
                .send();
    }

    /** The next message, as {@code topic=text}. */
    public String next() throws InterruptedException {
        var message = received.receive(30, TimeUnit.SECONDS).orElseThrow(() -> new AssertionError("no message came"));
        return message.getTopic() + "=" + new String(message.getPayloadAsBytes(), StandardCharsets.UTF_8);
    }

    @Override
    public void close() {
        client.disconnect();
        received.close();
    }
}
