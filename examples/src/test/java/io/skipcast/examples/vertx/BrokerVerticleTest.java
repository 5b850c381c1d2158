package io.skipcast.examples.vertx;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import io.skipcast.broker.ClusterStatus;
import io.skipcast.broker.Port;
import io.skipcast.examples.testing.Device;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.json.JsonObject;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class BrokerVerticleTest {
    @Test
    void joinsMqttToTheEventBusAndLeavesVertxRunning() throws Exception {
        Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
        try {
            CompletableFuture<JsonObject> heard = new CompletableFuture<>();
            vertx.eventBus().<JsonObject>consumer("telemetry", event -> heard.complete(event.body()));
            BrokerVerticle verticle = new BrokerVerticle();
            DeploymentOptions options = new DeploymentOptions().setConfig(JsonObject.of("mqtt.port", 0));
            String deployment = vertx.deployVerticle(verticle, options).await();
            Broker broker = verticle.broker().toCompletableFuture().join();

            try (Device device = new Device(broker.port(Port.MQTT).orElseThrow())) {
                device.subscribe("commands/7");
                device.publish("telemetry/7", "21");
                assertThat(heard.get(30, TimeUnit.SECONDS))
                        .isEqualTo(JsonObject.of("topic", "telemetry/7", "text", "21"));

                vertx.eventBus()
                        .request("commands", JsonObject.of("device", "7", "text", "reboot"))
                        .await();
                assertThat(device.next()).isEqualTo("commands/7=reboot");
            }

            vertx.undeploy(deployment).await();
            assertThat(broker.cluster().state()).isEqualTo(ClusterStatus.State.STOPPED);
            assertThat(vertx.executeBlocking(() -> "alive").await()).isEqualTo("alive");
        } finally {
            vertx.close().await();
        }
    }
}
