package io.skipcast.node.backlog;

import io.skipcast.wire.WireWriter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The messages that a stored session's client has been sent and has not finished with, by packet id. */
final class InFlightWindow {
    private static final int PACKET_IDS = 65_535;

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
    private final long limitBytes;
    private int quota;
    private long bytes;
    private int lastPacketId;

    InFlightWindow(int quota, long limitBytes, int lastPacketId) {
        this.quota = quota;
        this.limitBytes = limitBytes;
        this.lastPacketId = lastPacketId;
    }

    Collection<Sent> all() {
        return byPacketId.values();
    }

    @Nullable
    Sent get(int packetId) {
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
        return !byPacketId.containsKey(lastPacketId % PACKET_IDS + 1);
    }

    void restore(PartReader part, Cursor.Unacknowledged earlier) {
        Sent sent = new Sent(part, earlier.sequence(), earlier.packetId(), earlier.stage());
        sent.transmitted = true;
        byPacketId.put(sent.packetId, sent);
    }

    Sent add(PartReader part, long sequence, int qos) {
        lastPacketId = lastPacketId % PACKET_IDS + 1;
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
        for (Sent sent : all()) {
            floor = sent.part == part && sent.stage != Cursor.Stage.RELEASED ? Math.min(floor, sent.sequence) : floor;
        }
        return floor;
    }

    byte[] pack(PartReader part) {
        WireWriter out = new WireWriter(4 * byPacketId.size());
        for (Sent sent : all()) {
            if (sent.part == part) {
                Cursor.Part.pack(out, part.next, sent.sequence, sent.packetId, sent.stage);
            }
        }
        part.held().forEach(sequence -> Cursor.Part.pack(out, part.next, sequence, 0, Cursor.Stage.HELD));
        return out.toByteArray();
    }
}
