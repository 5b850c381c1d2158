package io.skipcast.kafka;

import org.apache.kafka.common.TopicPartition;

/** Why a partition does not go on where its reader left off. */
enum Discontinuity {
    RECORDS_DELETED(
            "Kafka deleted %2$d offsets of %1$s before they were read. The route goes on from the first that is left"),
    LOG_REWOUND(
            "%1$s ends %2$d offsets before the route's place, as after a restore. The route goes on from the first record that is new"),
    TOPIC_RECREATED("the topic of %1$s was deleted and made again. The route reads the new one from its start");

    private final String format;

    Discontinuity(String format) {
        this.format = format;
    }

    String describe(TopicPartition partition, long offsets) {
        return format.formatted(partition, offsets);
    }
}
