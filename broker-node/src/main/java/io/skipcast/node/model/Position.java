package io.skipcast.node.model;

import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;

/**
 * Where a message lies in a history, such as a Kafka route.
 *
 * @param log one life of one of the history's topics
 * @param since the offset from which the publisher has published the partition with nothing left out
 * @param next the offset after the message's own
 */
public record Position(int history, int log, int partition, long since, long next) {
    /** A message on this topic has no content. It tells the brokers how far its partition has been published. */
    public static final String PROGRESS_TOPIC = "$skipcast/progress";

    /** Bounds the arrays that a cursor or a link can make a broker allocate. */
    public static final int MAX_PARTITIONS = 1 << 16;

    public static boolean isProgress(InternalMessage message) {
        return message.position() != null && message.topic().equals(PROGRESS_TOPIC);
    }

    static Position readFrom(WireReader in) {
        long ids = in.readLong();
        int partition = in.readBelow(MAX_PARTITIONS);
        long next = in.readNumber();
        return new Position((int) (ids >> Integer.SIZE), (int) ids, partition, next - in.readNumber(), next);
    }

    void writeTo(WireWriter out) {
        out.writeLong((long) history << Integer.SIZE | Integer.toUnsignedLong(log));
        out.writeVarLong(partition).writeVarLong(next).writeVarLong(next - since);
    }
}
