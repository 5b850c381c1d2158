package io.skipcast.server.testing;

import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.server.admin.AdminOptions;
import io.skipcast.server.admin.AdminServer;
import java.io.IOException;
import java.util.function.Consumer;

/** A lone broker in this JVM, with MQTT and an admin port. */
public record Embedded(Broker broker, PrometheusMeterRegistry meters, AdminServer admin) implements AutoCloseable {
    public static Embedded start(String token, Consumer<Broker.Builder> customizer) {
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        Broker.Builder builder = Broker.builder().name("a").mqttPort(0).meterRegistry(meters);
        customizer.accept(builder);
        Broker broker = builder.start();
        return new Embedded(broker, meters, AdminServer.start(broker, meters, new AdminOptions("127.0.0.1", 0, token)));
    }

    public int mqttPort() {
        return broker.port(Port.MQTT).orElseThrow();
    }

    public Mqtt5BlockingClient connect(String clientId) {
        Mqtt5BlockingClient client = Mqtt5Client.builder()
                .identifier(clientId)
                .serverHost("127.0.0.1")
                .serverPort(mqttPort())
                .buildBlocking();
        client.connect();
        return client;
    }

    public Http send(String request, String... headers) throws IOException {
        return Http.send(admin.url(), request, headers);
    }

    @Override
    public void close() {
        broker.close();
        admin.close();
    }
}
