package io.skipcast.node.rpc;

/** The connections between a pair of brokers, so that protocol messages never queue behind payloads, nor copies behind either. */
public enum Lane {
    CONTROL,
    PAYLOAD,
    REPLICATION
}
