package io.skipcast.node.backlog;

import io.skipcast.node.model.MessageId;
import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A session's place in its messages. A session that moves leaves its backlog where it is, as a remnant, and starts
 * another on its new broker. So its messages are those of its remnants, oldest first, and then those of its own backlog.
 */
public record Cursor(List<Part> earlier, Part own, int lastPacketId) {
    static final Cursor START = new Cursor(List.of(), Part.from(Address.OWN, 0, 0), 0);

    /** Where a backlog is. The session's own has no address, since its shard may be renamed. */
    public record Address(long shardId, long backlogId) {
        static final Address OWN = new Address(0, 0);
    }

    /** A backlog that takes no more messages, as its broker describes it. */
    public record Remnant(Address address, long epoch, long floor, long count, long bytes) {}

    /**
     * While a session moved, both brokers took its messages. A cut through each origin's sequence numbers says whose they are.
     *
     * @param after this backlog's messages come after this cut
     * @param afterUntil no message from here on in the log is before that cut
     * @param upTo and they go up to this one
     */
    public record Cuts(Map<Long, Long> after, long afterUntil, Map<Long, Long> upTo) {
        static final Cuts NONE = new Cuts(Map.of(), 0, Map.of());

        boolean admit(MessageId id) {
            return this == NONE
                    || (id.sequence() > after.getOrDefault(id.origin(), -1L)
                            && id.sequence() <= upTo.getOrDefault(id.origin(), Long.MAX_VALUE));
        }

        Cuts from(long sequence) {
            return sequence >= afterUntil && upTo.isEmpty() ? NONE : this;
        }
    }

    /** Where a message that was sent stands. */
    public enum Stage {
        AT_QOS_1,
        AT_QOS_2,
        RELEASED,
        /** Not sent yet, and so with no packet id: {@code max-rate} holds it back while later ones go on. */
        HELD
    }

    public record Unacknowledged(long sequence, int packetId, Stage stage) {}

    /**
     * The place in one backlog.
     *
     * @param next every message before this one has been sent, held back or passed over
     * @param inFlight those of them that the client has not finished with. They are packed, as they are written very often.
     * @param count for a remnant, about how many of its messages are left; and likewise their bytes
     */
    public record Part(Address address, long epoch, long next, byte[] inFlight, Cuts cuts, long count, long bytes) {
        static Part from(Address address, long epoch, long next) {
            return new Part(address, epoch, next, new byte[0], Cuts.NONE, 0, 0);
        }

        static void pack(WireWriter out, long next, long sequence, int packetId, Stage stage) {
            out.writeVarLong(next - sequence).writeVarLong((long) packetId << 2 | stage.ordinal());
        }

        List<Unacknowledged> unacknowledged() {
            List<Unacknowledged> all = new ArrayList<>();
            for (WireReader in = new WireReader(inFlight); in.remaining() > 0; ) {
                long sequence = next - in.readVarLong();
                long idAndStage = in.readVarLong();
                all.add(new Unacknowledged(sequence, (int) (idAndStage >> 2), Stage.values()[(int) idAndStage & 3]));
            }
            return all;
        }
    }

    /** A cursor with no remnants. */
    public static Cursor at(long next, List<Unacknowledged> inFlight, int lastPacketId) {
        WireWriter packed = new WireWriter();
        inFlight.forEach(each -> Part.pack(packed, next, each.sequence, each.packetId, each.stage));
        return new Cursor(
                List.of(), new Part(Address.OWN, 0, next, packed.toByteArray(), Cuts.NONE, 0, 0), lastPacketId);
    }

    /** The cursor for the session's next broker, to which this one's own backlog is a remnant that ends at the cut. */
    Cursor leaving(Remnant left, Map<Long, Long> cut) {
        Cuts cuts = new Cuts(own.cuts.after, own.cuts.afterUntil, cut);
        Part part = new Part(left.address, left.epoch, own.next, own.inFlight, cuts, left.count, left.bytes);
        return new Cursor(Stream.concat(earlier.stream(), Stream.of(part)).toList(), START.own, lastPacketId);
    }

    /** The same cursor on that broker, whose log has got as far as {@code end}. */
    Cursor arrived(Map<Long, Long> cut, long end) {
        return new Cursor(
                earlier, new Part(Address.OWN, 0, 0, new byte[0], new Cuts(cut, end, Map.of()), 0, 0), lastPacketId);
    }
}
