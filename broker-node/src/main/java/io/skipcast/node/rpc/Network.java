package io.skipcast.node.rpc;

/** The links to other brokers. */
@FunctionalInterface
public interface Network {
    /** Sends a frame whole or not at all. Frames may be lost, as when a link is down or full: the protocols resend. */
    void send(long brokerId, Lane lane, byte[] frame);
}
