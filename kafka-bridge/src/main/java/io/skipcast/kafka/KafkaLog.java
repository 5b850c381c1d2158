package io.skipcast.kafka;

import io.skipcast.broker.History;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** One life of a Kafka topic, which a history calls a log. */
record KafkaLog(String topic, Uuid id) {

    static KafkaLog of(History.Partition partition) {
        int slash = partition.log().indexOf('/');
        return new KafkaLog(
                partition.log().substring(0, slash),
                Uuid.fromString(partition.log().substring(slash + 1)));
    }

    static TopicPartition topicPartition(History.Partition partition) {
        return new TopicPartition(of(partition).topic, partition.number());
    }

    /** Cursors are made from this name, so it must never change. */
    History.Partition partition(int number) {
        return new History.Partition(topic + "/" + id, number);
    }
}
