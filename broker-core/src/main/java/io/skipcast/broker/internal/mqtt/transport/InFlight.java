package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.node.client.PacketIds;
import io.skipcast.node.queue.MessageQueue;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The packet ids of the QoS 1 and 2 messages that a client has not finished with. The node numbers a stored session's messages
 * from 1 up. Its subscriptions with cursors share the client's window with those, and take their ids from the top down.
 */
final class InFlight {
    static final int NOTHING = 0;

    /** Ids rotate over a range little wider than the traffic needs, which keeps the table small. */
    private static final int MIN_RANGE = 255;

    /** The ids that the node gave, or null if the session is not stored. */
    private final @Nullable StoredIds stored;

    /** By slot, the type of packet that the client owes. */
    private byte[] awaited = new byte[8];

    private @Nullable Map<Integer, MessageQueue.Item> shared;
    private long sharedBytes;
    private int size;
    private int next = 1;

    InFlight(boolean storedSession) {
        stored = storedSession ? new StoredIds() : null;
    }

    int size() {
        return size + (stored == null ? 0 : stored.size());
    }

    /** Takes the id that the node gave, of either sign. False while the connection's own messages are in the way. */
    boolean takeStored(int signedPacketId, int window) {
        int packetId = Math.abs(signedPacketId);
        boolean free = size == 0 || (size() < window && awaited(packetId) == NOTHING);
        if (free && stored != null) {
            stored.add(packetId);
        }
        return free;
    }

    void freeStored(int packetId) {
        if (stored != null) {
            stored.remove(packetId);
        }
    }

    /** Takes a free id. There must be one. */
    int take(int qos) {
        int slot = next > Math.min(PacketIds.MAX, Math.max(MIN_RANGE, 2 * size)) ? 1 : next;
        while (awaited(mirror(slot)) != NOTHING || (stored != null && stored.contains(mirror(slot)))) {
            slot = slot % PacketIds.MAX + 1;
        }
        if (slot >= awaited.length) {
            awaited = Arrays.copyOf(awaited, 2 * slot);
        }
        awaited[slot] = (byte) (qos == 2 ? PacketType.PUBREC : PacketType.PUBACK);
        size++;
        next = slot + 1;
        return mirror(slot);
    }

    /** The type of packet that the client owes for this id, or {@link #NOTHING} if the id is free. */
    int awaited(int packetId) {
        int slot = mirror(packetId);
        return slot < awaited.length ? awaited[slot] : NOTHING;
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
        awaited[mirror(packetId)] = PacketType.PUBCOMP;
    }

    /** Frees an id that is taken. */
    void free(int packetId) {
        awaited[mirror(packetId)] = NOTHING;
        MessageQueue.Item kept = shared == null ? null : shared.remove(packetId);
        sharedBytes -= kept == null ? 0 : kept.message.weight();
        size--;
    }

    /** Turns a packet id into its slot, and back. */
    private int mirror(int number) {
        return stored == null ? number : PacketIds.MAX + 1 - number;
    }
}
