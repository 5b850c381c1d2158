package io.skipcast.kafka;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Where an in route stands on this broker. Its reader's thread makes one a second, for the others to read. */
record Progress(State state, List<Partition> partitions) {
    enum State {
        /** The broker is not ready, so it leaves the partitions to the others. */
        WAITING,
        /** Not yet in the group, or Kafka has stopped answering. */
        CONNECTING,
        RUNNING,
        STOPPED
    }

    /**
     * One assigned partition.
     *
     * @param offset that of the first record without an outcome
     * @param lag how many offsets lie from there to the partition's end
     */
    record Partition(TopicPartition id, long offset, long lag, long inFlightBytes, boolean paused) {
        Map<String, Object> status() {
            return Map.of(
                    "topic", id.topic(), "partition", id.partition(), "offset", offset, "lag", lag, "paused", paused);
        }
    }

    static Progress of(State state) {
        return new Progress(state, List.of());
    }

    long lag() {
        return partitions.stream().mapToLong(Partition::lag).sum();
    }

    long inFlightBytes() {
        return partitions.stream().mapToLong(Partition::inFlightBytes).sum();
    }

    long paused() {
        return partitions.stream().filter(Partition::paused).count();
    }
}
