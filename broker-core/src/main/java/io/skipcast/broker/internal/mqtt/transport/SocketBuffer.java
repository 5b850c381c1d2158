package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.PacketWriter;
import io.skipcast.broker.internal.mqtt.codec.PublishEncoder;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** What one connection will be sent at the end of the turn, as ranges of its loop's {@link LoopOutput}. */
final class SocketBuffer {
    private static final int START = 0;
    private static final int END = 1;
    private static final int PACKET_ID_AT = 2;
    private static final int PACKET_ID = 3;
    private static final int FIELDS = 4;

    // Numbers, unlike references, cost the garbage collector nothing to store.
    private int[] ranges = new int[2 * FIELDS];
    private int used;
    private int bytes;

    /** Adds a range. False if it only lengthened the last one, as each of a run of QoS 0 messages does. */
    boolean add(int start, int end, int packetIdAt, int packetId) {
        bytes += end - start;
        if (packetIdAt == PublishEncoder.NO_PACKET_ID && used > 0 && ranges[used - FIELDS + END] == start) {
            ranges[used - FIELDS + END] = end;
            return false;
        }
        if (used == ranges.length) {
            ranges = Arrays.copyOf(ranges, 2 * used);
        }
        ranges[used + START] = start;
        ranges[used + END] = end;
        ranges[used + PACKET_ID_AT] = packetIdAt;
        ranges[used + PACKET_ID] = packetId;
        used += FIELDS;
        return true;
    }

    int bytes() {
        return bytes;
    }

    /** The ranges as one run of bytes, with the packet ids filled in. It is a view of one of the two arguments. */
    ByteBuffer gather(byte[] source, PacketWriter scratch) {
        if (used == FIELDS && ranges[PACKET_ID_AT] == PublishEncoder.NO_PACKET_ID) {
            return ByteBuffer.wrap(source, ranges[START], bytes);
        }
        scratch.clear();
        for (int i = 0; i < used; i += FIELDS) {
            int start = ranges[i + START];
            int shift = scratch.size() - start;
            scratch.writeBytes(source, start, ranges[i + END] - start);
            if (ranges[i + PACKET_ID_AT] != PublishEncoder.NO_PACKET_ID) {
                scratch.setShort(ranges[i + PACKET_ID_AT] + shift, ranges[i + PACKET_ID]);
            }
        }
        return ByteBuffer.wrap(scratch.array(), 0, bytes);
    }

    void clear() {
        used = 0;
        bytes = 0;
    }
}
