package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.node.client.PacketIds;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The packet ids that the node has given and the client still holds. They mostly come and go in a row, which costs nothing. */
final class StoredIds {
    private int first = 1;
    private int inRow;
    private @Nullable Set<Integer> stray;

    int size() {
        return inRow + (stray == null ? 0 : stray.size());
    }

    boolean contains(int packetId) {
        return PacketIds.distance(first, packetId) < inRow || (stray != null && stray.contains(packetId));
    }

    void add(int packetId) {
        if (contains(packetId)) {
            return;
        }
        if (packetId != PacketIds.after(first, inRow)) {
            breakRowAt(inRow);
            first = packetId;
        }
        inRow++;
    }

    void remove(int packetId) {
        int place = PacketIds.distance(first, packetId);
        if (place < inRow) {
            breakRowAt(place);
            first = PacketIds.after(first, 1);
            inRow--;
        } else if (stray != null && stray.remove(packetId) && stray.isEmpty()) {
            stray = null;
        }
    }

    /** Makes strays of the first so many. */
    private void breakRowAt(int count) {
        for (int i = 0; i < count; i++) {
            stray = stray == null ? new HashSet<>(2) : stray;
            stray.add(first);
            first = PacketIds.after(first, 1);
            inRow--;
        }
    }
}
