package io.skipcast.benchmarks.kafka;

import io.skipcast.benchmarks.process.SocketClient;
import io.skipcast.broker.Broker;
import io.skipcast.broker.ConfigSection;
import io.skipcast.broker.Plugin;
import io.skipcast.broker.PluginContext;
import io.skipcast.broker.Port;
import io.skipcast.kafka.KafkaBridge;
import io.skipcast.localkafka.LocalKafka;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** A broker with one in route at its defaults, and one subscriber to all that it publishes. */
final class BridgeReader implements Reader {
    private final HeldBridge bridge = new HeldBridge();
    private final Broker broker;
    private final SocketClient subscriber;

    /** Keeps the bridge from reading the backlog before the subscriber is there. */
    private static final class HeldBridge implements Plugin {
        final KafkaBridge real = new KafkaBridge();
        final CompletableFuture<PluginContext> context = new CompletableFuture<>();

        @Override
        public String name() {
            return real.name();
        }

        @Override
        public void configure(ConfigSection section) {
            real.configure(section);
        }

        @Override
        public void start(PluginContext given) {
            context.complete(given);
        }

        @Override
        public void beforeDrain() throws InterruptedException {
            real.stop();
        }
    }

    BridgeReader(LocalKafka kafka, String topic, int qos, Map<String, String> settings) throws IOException {
        Broker.Builder builder = Broker.builder()
                .plugin(bridge)
                .mqttPort(0)
                // The bridge never waits for a subscriber, so one that falls behind must not lose messages here.
                .set("limits.client-queue", "1GiB")
                .set("limits.broker-queues", "1GiB")
                .set("kafka.properties.bootstrap.servers", kafka.bootstrapServers())
                .set("kafka.properties.group.id", UUID.randomUUID().toString())
                .set("kafka.in.from", topic)
                .set("kafka.in.to", "scores/${key}")
                .set("kafka.in.qos", Integer.toString(qos))
                .set("kafka.in.start", "earliest");
        settings.forEach(builder::set);
        broker = builder.start();
        subscriber = new SocketClient(broker.port(Port.MQTT).orElseThrow(), "s", false, 256 << 10)
                .subscribe("scores/#", qos);
    }

    @Override
    public void read(ReaderTally tally) throws IOException {
        bridge.real.start(bridge.context.join());
        tally.completeFrom(subscriber);
    }

    @Override
    public void close() throws IOException {
        try (broker) {
            subscriber.close();
        }
    }
}
