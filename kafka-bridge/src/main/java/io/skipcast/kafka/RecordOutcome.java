package io.skipcast.kafka;

/** What became of a record on an in route, or of a message on an out route. */
enum RecordOutcome {
    /** The cluster, or Kafka, acknowledged it. */
    DELIVERED,
    /** Skipped, as it came from the other direction. */
    OWN,
    /** Skipped, as it was older than the route's maximum age. */
    STALE,
    /** Retained as its key's last value, and sent to no subscriber, as it was history. */
    LOADED,

    DEAD_LETTERED,
    /** Not delivered, and kept nowhere else. */
    DROPPED
}
