package io.skipcast.node.model;

/** Names one routing of a message: the broker that published it, and that broker's sequence number. */
public record MessageId(long origin, long sequence) {
    /**
     * The id under which a broker journals a QoS 2 message. The journal is written before the message has its sequence
     * number, so these ids are counted apart, as if by a second origin.
     */
    public static MessageId journaled(long broker, long number) {
        return new MessageId(journalOrigin(broker), number);
    }

    public static long journalOrigin(long broker) {
        return ~broker;
    }
}
