package io.skipcast.examples.vertx;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Message;
import io.skipcast.broker.Qos;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * Joins MQTT to the event bus: what clients publish under {@code telemetry/} appears at the address {@code telemetry},
 * and a request to {@code commands} is answered once the broker has it. The verticle's config holds the broker's keys.
 */
public final class BrokerVerticle extends VerticleBase {
    private final CompletableFuture<Broker> started = new CompletableFuture<>();

    public static void main(String[] args) {
        JsonObject config = JsonObject.of("mqtt.port", 1883);
        Vertx.vertx()
                .deployVerticle(new BrokerVerticle(), new DeploymentOptions().setConfig(config))
                .await();
    }

    /** The broker, once it has started. */
    public CompletionStage<Broker> broker() {
        return started.copy();
    }

    @Override
    public Future<?> start() {
        Broker.Builder builder = Broker.builder().vertx(vertx);
        config().forEach(setting ->
                builder.set(setting.getKey(), setting.getValue().toString()));
        return vertx.executeBlocking(builder::start)
                .onSuccess(started::complete)
                .compose(broker -> bridge(broker).onFailure(failure -> broker.close()));
    }

    /** On an event loop {@code close} only starts the drain, which needs the loops to keep running. */
    @Override
    public Future<?> stop() {
        Broker broker = started.join();
        broker.close();
        return Future.fromCompletionStage(broker.whenClosed(), context);
    }

    private Future<?> bridge(Broker broker) {
        vertx.eventBus().<JsonObject>consumer("commands", request -> {
            Message command = Message.builder("commands/" + request.body().getString("device"))
                    .text(request.body().getString("text"))
                    .qos(Qos.AT_LEAST_ONCE)
                    .build();
            Future.fromCompletionStage(broker.publish(command), context)
                    .onComplete(done -> request.reply("sent"), failure -> request.fail(503, failure.getMessage()));
        });
        return Future.fromCompletionStage(broker.subscribeAsync("telemetry/#", this::announce), context);
    }

    private void announce(Message message) {
        vertx.eventBus().publish("telemetry", JsonObject.of("topic", message.topic(), "text", message.text()));
    }
}
