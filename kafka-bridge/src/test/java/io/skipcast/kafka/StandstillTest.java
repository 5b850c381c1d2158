package io.skipcast.kafka;

import static io.skipcast.kafka.Rig.await;
import static io.skipcast.kafka.Rig.awaitState;
import static io.skipcast.kafka.Rig.numbers;
import static io.skipcast.kafka.Rig.status;
import static io.skipcast.kafka.Rig.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where a route goes on when Kafka's log is not what it left, and what it says when it cannot go on. */
@ExtendWith(SharedKafka.class)
class StandstillTest {
    private final Valve valve = Valve.watching();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLaterPartitionOrTopicIsReadFromItsStartWhateverItsTimestamps(boolean whileDown, Rig rig) throws Exception {
        String stem = Rig.unique("feed");
        rig.kafka.createTopic(stem + ".old", 1);
        String[] route = {
            "in.pattern=" + stem + "[.].*",
            "in.name=" + stem,
            "in.to=${topic}/${partition}",
            "consumer.metadata.max.age.ms=300"
        };
        Broker broker = rig.start(valve, route);
        rig.awaitCommitted(stem, 1, 0);
        if (whileDown) {
            broker.close();
        }

        rig.admin
                .createPartitions(Map.of(stem + ".old", NewPartitions.increaseTo(2)))
                .all()
                .get();
        rig.kafka.createTopic(stem + ".new", 1);
        for (String number : numbers(5)) {
            rig.send(new ProducerRecord<>(stem + ".old", 1, anHourAgo(), null, utf8(number)));
            rig.send(new ProducerRecord<>(stem + ".new", 0, anHourAgo(), null, utf8(number)));
        }
        if (whileDown) {
            rig.start(valve, route);
        }

        await().untilAsserted(
                        () -> assertThat(List.of(valve.passedOn(stem + ".old/1"), valve.passedOn(stem + ".new/0")))
                                .containsOnly(numbers(5)));
    }

    @Test
    void recordsThatKafkaDeletedAreCountedAndTheRestDelivered(Rig rig) throws Exception {
        String topic = rig.topic(1);
        rig.sendNumbers(topic, 1, 0, 100);
        rig.admin
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(90)))
                .all()
                .get();
        CapturedLog log = rig.own(new CapturedLog());

        Broker broker = startAt(rig, topic, 10);

        rig.awaitCommitted(topic, 1, 100);
        assertThat(valve.passedOn("t")).isEqualTo(numbers(100).subList(90, 100));
        assertThat(status(broker, "in", "missed")).isEqualTo(80L);
        assertThat(log.text()).contains("Kafka deleted 80 offsets of " + topic + "-0");
    }

    @Test
    void aLogThatEndsBeforeTheCommittedOffsetIsNotSentAsNews(Rig rig) throws Exception {
        String topic = rig.topic(1);
        for (String number : numbers(50)) {
            rig.send(new ProducerRecord<>(topic, 0, anHourAgo(), null, utf8(number)));
        }

        Broker broker = startAt(rig, topic, 53);
        rig.send(topic, "k", "new");

        rig.awaitCommitted(topic, 1, 51);
        assertThat(valve.passedOn("t")).containsExactly("new");
        assertThat(status(broker, "in", "errors.log-rewound")).isEqualTo(1L);
    }

    @Test
    void aRecordFromTheFutureDoesNotMakeHistoryNews(Rig rig) throws Exception {
        String topic = rig.topic(1);
        rig.send(new ProducerRecord<>(topic, 0, inHalfAnHour(), null, utf8("future")));
        rig.send(new ProducerRecord<>(topic, 0, anHourAgo(), null, utf8("old")));

        rig.start(valve, "in.from=" + topic, "in.to=t", "in.start=latest");
        rig.awaitCommitted(topic, 1, 2);
        rig.send(topic, "k", "new");

        rig.awaitCommitted(topic, 1, 3);
        assertThat(valve.passedOn("t")).containsExactly("new");
    }

    @Test
    void aRecordFromTheFutureDoesNotMoveTheTimeThatARewindGoesBy(Rig rig) throws Exception {
        String topic = rig.topic(1);
        TopicPartition partition = new TopicPartition(topic, 0);
        rig.start(valve, "in.from=" + topic, "in.to=t");
        rig.awaitCommitted(topic, 1, 0);

        rig.send(new ProducerRecord<>(topic, 0, inHalfAnHour(), null, utf8("future")));
        rig.awaitCommitted(topic, 1, 1);

        OffsetAndMetadata commit = rig.admin
                .listConsumerGroupOffsets(rig.groupId + "." + topic)
                .partitionsToOffsetAndMetadata()
                .get()
                .get(partition);
        assertThat(CommitNote.of(commit).orElseThrow().newestMillis()).isLessThan(System.currentTimeMillis());
    }

    @Test
    void aTopicThatIsMadeAgainIsReadFromItsStart(Rig rig) throws Exception {
        String topic = rig.topic(1);
        Broker broker = rig.start(valve, "in.from=" + topic, "in.to=t", "consumer.metadata.max.age.ms=1000");
        rig.sendNumbers(topic, 1, 0, 5);
        rig.awaitCommitted(topic, 1, 5);

        rig.admin.deleteTopics(List.of(topic)).all().get();
        rig.kafka.createTopic(topic, 1);
        KafkaProducer<byte[], byte[]> producer = rig.producer(Map.of());
        numbers(13).subList(5, 13).forEach(number -> producer.send(new ProducerRecord<>(topic, utf8(number))));

        await().untilAsserted(() -> assertThat(valve.passedOn("t")).isEqualTo(numbers(13)));
        assertThat(status(broker, "in", "errors.topic-recreated")).isEqualTo(1L);
    }

    @Test
    void aRecordThatThereWasNoRoomForIsOvertakenByNone(Rig rig) throws Exception {
        String topic = rig.topic(1);
        Broker broker = rig.own(rig.builder("in.from=" + topic, "in.to=t")
                .set("limits.disk", "1MiB")
                .start());
        Mqtt5AsyncClient client = Mqtt5Client.builder()
                .identifier("away")
                .serverHost("127.0.0.1")
                .serverPort(broker.port(Port.MQTT).orElseThrow())
                .buildAsync();
        client.connectWith().noSessionExpiry().send().join();
        client.subscribeWith()
                .topicFilter("t")
                .qos(MqttQos.AT_LEAST_ONCE)
                .send()
                .join();
        client.disconnect().join();
        for (String number : numbers(400)) {
            rig.send(topic, "k", number + " ".repeat(10_000));
        }
        awaitState(broker, "blocked");
        assertThat(status(broker, "in", "cause")).asString().contains("limits.disk");

        Queue<String> received = new ConcurrentLinkedQueue<>();
        client.publishes(
                MqttGlobalPublishFilter.ALL,
                publish -> received.add(Rig.text(publish.getPayloadAsBytes()).strip()));
        client.connectWith().cleanStart(false).send().join();
        rig.own(client::disconnect);

        await().until(() -> received.contains("399"));
        assertThat(received.stream().distinct()).containsExactlyElementsOf(numbers(400));
    }

    @Test
    void twoClustersInOneGroupBothSaySo(Rig rig) {
        String topic = rig.topic(2);
        Broker first = rig.start("in.from=" + topic, "in.to=t");
        Broker second = rig.start("in.from=" + topic, "in.to=t");

        for (Broker broker : List.of(first, second)) {
            awaitState(broker, "shared-group");
            assertThat(status(broker, "in", "lastError.message"))
                    .asString()
                    .contains("its own kafka.properties.group.id");
        }
        second.close();
        awaitState(first, "running");
    }

    @Test
    void aMistypedTopicAndAnOpenTransactionEachHaveAStateAndACause(Rig rig) throws Exception {
        String topic = Rig.unique("late");
        Broker broker = rig.start(valve, "in.from=" + topic, "in.to=t", "consumer.metadata.max.age.ms=300");
        awaitState(broker, "no-topic");
        assertThat(status(broker, "in", "cause")).isEqualTo("Kafka has no topic " + topic);

        rig.kafka.createTopic(topic, 1);
        KafkaProducer<byte[], byte[]> producer = rig.producer(Map.of("transactional.id", topic));
        producer.initTransactions();
        producer.beginTransaction();
        producer.send(new ProducerRecord<>(topic, utf8("first"))).get();
        rig.sendNumbers(topic, 1, 0, 500);
        awaitState(broker, "open-transaction");
        assertThat(status(broker, "in", "lag")).isEqualTo(501L);
        assertThat(rig.meters
                        .get("skipcast.kafka.state")
                        .tag("state", "open-transaction")
                        .gauge()
                        .value())
                .isOne();

        producer.commitTransaction();
        awaitState(broker, "running");
        assertThat(valve.passedOn("t")).hasSize(501);
    }

    private Broker startAt(Rig rig, String topic, long committed) throws Exception {
        rig.admin
                .alterConsumerGroupOffsets(
                        rig.groupId + "." + topic,
                        Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(committed)))
                .all()
                .get();
        return rig.start(valve, "in.from=" + topic, "in.to=t");
    }

    private static long inHalfAnHour() {
        return System.currentTimeMillis() + TimeUnit.MINUTES.toMillis(30);
    }

    private static long anHourAgo() {
        return System.currentTimeMillis() - TimeUnit.HOURS.toMillis(1);
    }
}
