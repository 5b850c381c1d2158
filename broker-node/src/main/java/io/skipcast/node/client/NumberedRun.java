package io.skipcast.node.client;

import io.skipcast.node.model.InternalMessage;
import java.util.List;

/**
 * A stored session's new messages at QoS 1, under packet ids in a row: those from {@code from} up to, but not including,
 * {@code to}. Many sessions share the list, which never changes.
 */
public record NumberedRun(List<InternalMessage> messages, int from, int to, int firstPacketId) {
    public int packetId(int index) {
        return PacketIds.after(firstPacketId, index - from);
    }
}
