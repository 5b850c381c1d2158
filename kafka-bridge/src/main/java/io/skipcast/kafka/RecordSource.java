package io.skipcast.kafka;

import io.skipcast.broker.Message.UserProperty;
import java.util.List;
import org.apache.kafka.common.TopicPartition;

/** The user properties that say where in Kafka a message is from. Two of the three are made once for a partition. */
final class RecordSource {
    static final String TOPIC = "kafka.topic";
    static final String PARTITION = "kafka.partition";
    static final String OFFSET = "kafka.offset";

    private final UserProperty topic;
    private final UserProperty partition;

    RecordSource(TopicPartition id) {
        topic = new UserProperty(TOPIC, id.topic());
        partition = new UserProperty(PARTITION, Integer.toString(id.partition()));
    }

    List<UserProperty> at(long offset) {
        return List.of(topic, partition, new UserProperty(OFFSET, Long.toString(offset)));
    }
}
