package io.skipcast.node.backlog;

import io.skipcast.node.client.PacketIds;
import io.skipcast.wire.WireWriter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The messages that a stored session's client has been sent and has not finished with, by packet id.
 *
 * <p>The newest are usually its own backlog's, at QoS 1, and acknowledged in order. Those are kept as numbers, a {@link Run} at a
 * time. Anything else first turns them into {@link Sent}s, so their packet ids always end at the last one that was given.
 */
final class InFlightWindow {
    /** One such message. After a reconnection it is known by its place, and its content is read again. */
    static final class Sent {
        final PartReader part;
        final long sequence;
        final int packetId;
        Cursor.Stage stage;
        int weight;
        boolean ruled;
        /** Whether it takes up a place of this connection's Receive Maximum. */
        boolean counted;
        /** Whether any connection can have carried it, so that an acknowledgement can be meant for it. */
        boolean transmitted;

        Sent(PartReader part, long sequence, int packetId, Cursor.Stage stage) {
            this.part = part;
            this.sequence = sequence;
            this.packetId = packetId;
            this.stage = stage;
        }
    }

    private final Map<Integer, Sent> byPacketId = new LinkedHashMap<>();
    private final SentInOrder inOrder = new SentInOrder();
    private final PartReader own;
    private final long limitBytes;
    /** How many of the newest of {@link #inOrder} wait to be stored. */
    private int untransmitted;

    private int quota;
    private long bytes;
    private int lastPacketId;

    InFlightWindow(PartReader own, int quota, long limitBytes, int lastPacketId) {
        this.own = own;
        this.quota = quota;
        this.limitBytes = limitBytes;
        this.lastPacketId = lastPacketId;
    }

    boolean isEmpty() {
        return byPacketId.isEmpty() && inOrder.size() == 0;
    }

    /** All but those that are in order. */
    Collection<Sent> singles() {
        return byPacketId.values();
    }

    @Nullable
    Sent get(int packetId) {
        if (PacketIds.distance(firstInOrder(), packetId) < inOrder.size()) {
            splitInOrder();
        }
        return byPacketId.get(packetId);
    }

    int lastPacketId() {
        return lastPacketId;
    }

    int quota() {
        return quota;
    }

    boolean hasRoom() {
        return quota > 0 && bytes <= limitBytes;
    }

    /** Ids follow one another, so that a broker that starts again from a checkpoint gives each message the same one. */
    boolean isNextIdFree() {
        return !byPacketId.containsKey(PacketIds.after(lastPacketId, 1));
    }

    /** Where the part of a run ends that there is room for. */
    int roomFor(Run run, int from) {
        int end = Math.min(run.size(), from + Math.max(0, quota));
        if (byPacketId.isEmpty() && bytes + run.bytes() <= limitBytes) {
            return end;
        }
        int to = from;
        long total = bytes;
        while (to < end
                && total <= limitBytes
                && !byPacketId.containsKey(PacketIds.after(lastPacketId, 1 + to - from))) {
            total += run.weight(to++);
        }
        return to;
    }

    /** Returns the first of the packet ids that it gives them. */
    int addInOrder(Run run, int from, int to) {
        int first = PacketIds.after(lastPacketId, 1);
        lastPacketId = PacketIds.after(lastPacketId, to - from);
        quota -= to - from;
        untransmitted += to - from;
        bytes += inOrder.add(run, from, to);
        return first;
    }

    /** For each call of {@link #addInOrder}, in the same order. */
    void transmitted(int firstPacketId, int count) {
        if (byPacketId.isEmpty() || !byPacketId.containsKey(firstPacketId)) {
            untransmitted -= count;
            return;
        }
        for (int i = 0; i < count; i++) {
            Objects.requireNonNull(byPacketId.get(PacketIds.after(firstPacketId, i))).transmitted = true;
        }
    }

    /** How many of these PUBACKs are for the oldest messages in order. */
    int awaitedInOrder(int firstPacketId, int count) {
        return firstPacketId == firstInOrder() ? Math.min(count, inOrder.size() - untransmitted) : 0;
    }

    /** Returns their weight. */
    long removeInOrder(int count) {
        long weight = inOrder.removeFirst(count);
        quota += count;
        bytes -= weight;
        return weight;
    }

    void trim() {
        inOrder.trim();
    }

    void restore(PartReader part, Cursor.Unacknowledged earlier) {
        Sent sent = new Sent(part, earlier.sequence(), earlier.packetId(), earlier.stage());
        sent.transmitted = true;
        byPacketId.put(sent.packetId, sent);
    }

    Sent add(PartReader part, long sequence, int qos) {
        splitInOrder();
        lastPacketId = PacketIds.after(lastPacketId, 1);
        Sent sent = new Sent(part, sequence, lastPacketId, qos == 1 ? Cursor.Stage.AT_QOS_1 : Cursor.Stage.AT_QOS_2);
        byPacketId.put(sent.packetId, sent);
        return sent;
    }

    void count(Sent sent, int weight) {
        sent.counted = true;
        sent.weight = weight;
        quota--;
        bytes += weight;
    }

    void remove(Sent sent) {
        byPacketId.remove(sent.packetId);
        if (sent.counted) {
            quota++;
            bytes -= sent.weight;
        }
    }

    /** The lowest sequence number in a part whose content may be needed again. */
    long floor(PartReader part) {
        long floor = part.held().isEmpty() ? part.next : part.held().first();
        if (part == own && inOrder.size() > 0) {
            floor = Math.min(floor, inOrder.sequence(0));
        }
        for (Sent sent : singles()) {
            floor = sent.part == part && sent.stage != Cursor.Stage.RELEASED ? Math.min(floor, sent.sequence) : floor;
        }
        return floor;
    }

    byte[] pack(PartReader part) {
        WireWriter out = new WireWriter(4 * (byPacketId.size() + inOrder.size()));
        for (Sent sent : singles()) {
            if (sent.part == part) {
                Cursor.Part.pack(out, part.next, sent.sequence, sent.packetId, sent.stage);
            }
        }
        for (int i = 0; part == own && i < inOrder.size(); i++) {
            Cursor.Part.pack(
                    out, part.next, inOrder.sequence(i), PacketIds.after(firstInOrder(), i), Cursor.Stage.AT_QOS_1);
        }
        part.held().forEach(sequence -> Cursor.Part.pack(out, part.next, sequence, 0, Cursor.Stage.HELD));
        return out.toByteArray();
    }

    private int firstInOrder() {
        return PacketIds.after(lastPacketId, 1 - inOrder.size());
    }

    private void splitInOrder() {
        for (int i = 0; i < inOrder.size(); i++) {
            Sent sent = new Sent(own, inOrder.sequence(i), PacketIds.after(firstInOrder(), i), Cursor.Stage.AT_QOS_1);
            sent.weight = inOrder.weight(i);
            sent.counted = true;
            sent.transmitted = i < inOrder.size() - untransmitted;
            byPacketId.put(sent.packetId, sent);
        }
        inOrder.removeFirst(inOrder.size());
        untransmitted = 0;
    }
}
