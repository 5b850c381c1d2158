package io.skipcast.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import io.skipcast.broker.ConfigSection;
import io.skipcast.broker.Plugin;
import io.skipcast.broker.PluginContext;
import java.time.Duration;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class RecordPublisherTest {
    private static final TopicPartition PARTITION = new TopicPartition("scores", 0);

    /** One in route, whose records the test supplies. */
    private static final class Route implements Plugin {
        private ClientProperties clients;
        private InRoute route;
        PartitionWindow.Publisher publisher;

        @Override
        public String name() {
            return "kafka";
        }

        @Override
        public void configure(ConfigSection section) {
            clients = new ClientProperties(section);
            route = InRoute.read(section.sections("in").get(0), clients, (data, schemaId, timestampMillis) -> data);
        }

        @Override
        public void start(PluginContext context) {
            RouteMeters meters = new RouteMeters(context.meterRegistry(), "in", route.name(), clients);
            publisher = new RecordPublisher(
                            route,
                            new OwnRecords("group", Set.of()),
                            context,
                            new Rejections(route.name(), null, meters),
                            meters)
                    .forPartition(
                            PARTITION, new PartitionRun(route, PARTITION, Uuid.ZERO_UUID, 0), offset -> false, false);
        }
    }

    @Test
    void aRecordIsNotHeldWhereTheNextMayWaitForTheRegistry() {
        Route route = new Route();
        Broker broker = Broker.builder()
                .mqttPort(0)
                .set("event-loops", "1")
                .plugin(route)
                .set("kafka.in[0].from", "scores")
                .set("kafka.in[0].to", "t")
                .set("kafka.in[0].key-format", "registry")
                .start();
        try (broker) {
            assertThat(route.publisher.publish(new ConsumerRecord<>("scores", 0, 0, null, new byte[1])))
                    .succeedsWithin(Duration.ofSeconds(30))
                    .isEqualTo(RecordOutcome.DELIVERED);
        }
    }
}
