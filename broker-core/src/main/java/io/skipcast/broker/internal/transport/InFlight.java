package io.skipcast.broker.internal.transport;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** The packet ids of the QoS 1 and 2 messages that a client has not finished with, where the core stores none. */
final class InFlight {
    private static final int MAX_PACKET_ID = 0xFFFF;

    /** Ids rotate over a range little wider than the traffic needs, which keeps the sets small. */
    private static final int MIN_RANGE = 255;

    private final BitSet taken = new BitSet();
    private @Nullable BitSet exactlyOnce;
    private int size;
    private int next = 1;

    int size() {
        return size;
    }

    /** Takes a free id. There must be one. */
    int take(int qos) {
        int packetId = taken.nextClearBit(next > Math.max(MIN_RANGE, 2 * size) ? 1 : next);
        if (packetId > MAX_PACKET_ID) {
            packetId = taken.nextClearBit(1);
        }
        taken.set(packetId);
        if (qos == 2) {
            if (exactlyOnce == null) {
                exactlyOnce = new BitSet();
            }
            exactlyOnce.set(packetId);
        }
        size++;
        next = packetId + 1;
        return packetId;
    }

    /** The QoS of the message under this id, or 0 if the id is free. */
    int qos(int packetId) {
        if (!taken.get(packetId)) {
            return 0;
        }
        return exactlyOnce != null && exactlyOnce.get(packetId) ? 2 : 1;
    }

    /** Frees an id that is taken. */
    void free(int packetId) {
        taken.clear(packetId);
        if (exactlyOnce != null) {
            exactlyOnce.clear(packetId);
        }
        size--;
    }
}
