package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.node.queue.MessageQueue;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The packet ids of the QoS 1 and 2 messages that a client has not finished with, where the node stores none. */
final class InFlight {
    static final int NOTHING = 0;
    private static final int MAX_PACKET_ID = 0xFFFF;
    /** Ids rotate over a range little wider than the traffic needs, which keeps the table small. */
    private static final int MIN_RANGE = 255;

    /** By packet id, the type of packet that the client owes. */
    private byte[] awaited = new byte[8];

    private @Nullable Map<Integer, MessageQueue.Item> shared;
    private long sharedBytes;
    private int size;
    private int next = 1;

    int size() {
        return size;
    }

    /** Takes a free id. There must be one. */
    int take(int qos) {
        int packetId = next > Math.min(MAX_PACKET_ID, Math.max(MIN_RANGE, 2 * size)) ? 1 : next;
        while (awaited(packetId) != NOTHING) {
            packetId = packetId % MAX_PACKET_ID + 1;
        }
        if (packetId == awaited.length) {
            awaited = Arrays.copyOf(awaited, 2 * packetId);
        }
        awaited[packetId] = (byte) (qos == 2 ? PacketType.PUBREC : PacketType.PUBACK);
        size++;
        next = packetId + 1;
        return packetId;
    }

    /** The type of packet that the client owes for this id, or {@link #NOTHING} if the id is free. */
    int awaited(int packetId) {
        return packetId < awaited.length ? awaited[packetId] : NOTHING;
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
        awaited[packetId] = PacketType.PUBCOMP;
    }

    /** Frees an id that is taken. */
    void free(int packetId) {
        awaited[packetId] = NOTHING;
        MessageQueue.Item kept = shared == null ? null : shared.remove(packetId);
        sharedBytes -= kept == null ? 0 : kept.message.weight();
        size--;
    }
}
