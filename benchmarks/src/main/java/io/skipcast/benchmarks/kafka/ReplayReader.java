package io.skipcast.benchmarks.kafka;

import io.skipcast.benchmarks.process.SocketClient;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.kafka.KafkaBridge;
import io.skipcast.localkafka.LocalKafka;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;

/** A new broker, whose cache is empty, and one subscriber that replays the whole topic and then goes on live. */
final class ReplayReader implements Reader {
    private final Broker broker;
    private final SocketClient subscriber;
    private final int qos;

    ReplayReader(LocalKafka kafka, String topic, int qos, Map<String, String> settings) throws IOException {
        Broker.Builder builder = withReplay(kafka, topic);
        settings.forEach(builder::set);
        broker = builder.start();
        subscriber = new SocketClient(broker.port(Port.MQTT).orElseThrow(), "s", false, 256 << 10);
        this.qos = qos;
    }

    static Broker.Builder withReplay(LocalKafka kafka, String topic) {
        return Broker.builder()
                .plugin(new KafkaBridge())
                .mqttPort(0)
                .set("kafka.properties.bootstrap.servers", kafka.bootstrapServers())
                .set("kafka.properties.group.id", UUID.randomUUID().toString())
                .set("kafka.in.from", topic)
                .set("kafka.in.to", "scores/${key}")
                .set("kafka.in.replay", "1h");
    }

    @Override
    public void read(ReaderTally tally) throws IOException {
        subscriber.subscribe("$with/from=earliest/scores/#", qos);
        tally.completeFrom(subscriber);
    }

    @Override
    public void close() throws IOException {
        try (broker) {
            subscriber.close();
        }
    }
}
