package io.skipcast.kafka;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Where an in route stands on this broker. Its reader's thread makes one a second, for the others to read. The cause is empty while it runs. */
record Progress(State state, String cause, List<Partition> partitions) {
    enum State {
        /** The broker is not ready, so it leaves the partitions to the others. */
        WAITING,
        /** Not yet in the group, or Kafka has stopped answering. */
        CONNECTING,
        RUNNING,

        /** It retains its keys' last values before it goes on. */
        LOADING,

        /** A topic that it should read does not exist. */
        NO_TOPIC,

        /** Records wait behind a producer's transaction that has not ended. */
        OPEN_TRANSACTION,

        /** The cluster or the dead-letter topic does not take its records. */
        BLOCKED,

        /** A consumer from outside the cluster takes a part of the partitions. */
        SHARED_GROUP,

        STOPPED;

        boolean isConnected() {
            return this != WAITING && this != CONNECTING && this != STOPPED;
        }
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

    static Progress of(State state, String cause) {
        return new Progress(state, cause, List.of());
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
