package io.skipcast.node.stats;

/** Why a subscriber did not get a message. */
public enum Drop {
    CLIENT_QUEUE_FULL,
    BROKER_QUEUES_FULL,
    SUPERSEDED,
    EXPIRED,
    TOO_LARGE_FOR_CLIENT,
    NOT_AUTHORIZED,
    OFFLINE_AT_QOS_0,
    SESSION_ENDED,
    STORAGE_FULL,
    /** Its record fails its checksum, on every broker that has it. */
    DAMAGED
}
