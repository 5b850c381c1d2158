package io.skipcast.kafka;

/** What became of a record on an in route, or of a message on an out route. */
enum Outcome {
    /** The cluster, or Kafka, acknowledged it. */
    DELIVERED,
    /** Skipped, as it came from the other direction. */
    OWN,
    /** Skipped, as it was older than the route's maximum age. */
    STALE,
    DEAD_LETTERED,
    /** Not delivered, and kept nowhere else. */
    DROPPED
}
