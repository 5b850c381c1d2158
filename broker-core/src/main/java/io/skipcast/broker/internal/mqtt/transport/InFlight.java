package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.node.queue.MessageQueue;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The packet ids of the QoS 1 and 2 messages that a client has not finished with, where the node stores none. */
final class InFlight {
    static final int NOTHING = 0;
    private static final int MAX_PACKET_ID = 0xFFFF;
    /** Ids rotate over a range little wider than the traffic needs, which keeps the sets small. */
    private static final int MIN_RANGE = 255;

    private final BitSet taken = new BitSet();
    /** Two bits an id: whether it is at QoS 2, and whether PUBREL has been sent. */
    private @Nullable BitSet exactlyOnce;

    private @Nullable Map<Integer, MessageQueue.Item> shared;
    private long sharedBytes;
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
            exactlyOnce.set(2 * packetId);
        }
        size++;
        next = packetId + 1;
        return packetId;
    }

    /** The type of packet that the client owes for this id, or {@link #NOTHING} if the id is free. */
    int awaited(int packetId) {
        if (!taken.get(packetId)) {
            return NOTHING;
        }
        if (exactlyOnce == null || !exactlyOnce.get(2 * packetId)) {
            return PacketType.PUBACK;
        }
        return exactlyOnce.get(2 * packetId + 1) ? PacketType.PUBCOMP : PacketType.PUBREC;
    }

    /** Keeps a shared subscription's message for as long as its id is taken. */
    void keepShared(int packetId, MessageQueue.Item item) {
        if (shared == null) {
            shared = new LinkedHashMap<>();
        }
        shared.put(packetId, item);
        sharedBytes += item.message.weight();
    }

    Collection<MessageQueue.Item> shared() {
        return shared == null ? List.of() : shared.values();
    }

    long sharedBytes() {
        return sharedBytes;
    }

    void released(int packetId) {
        Objects.requireNonNull(exactlyOnce).set(2 * packetId + 1);
    }

    /** Frees an id that is taken. */
    void free(int packetId) {
        taken.clear(packetId);
        if (exactlyOnce != null) {
            exactlyOnce.clear(2 * packetId, 2 * packetId + 2);
        }
        MessageQueue.Item kept = shared == null ? null : shared.remove(packetId);
        sharedBytes -= kept == null ? 0 : kept.message.weight();
        size--;
    }
}
