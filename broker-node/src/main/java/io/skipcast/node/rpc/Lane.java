package io.skipcast.node.rpc;

/** The two connections between a pair of brokers, so that protocol messages never queue behind payloads. */
public enum Lane {
    CONTROL,
    PAYLOAD
}
