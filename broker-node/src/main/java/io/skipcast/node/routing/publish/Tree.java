package io.skipcast.node.routing.publish;

import io.skipcast.node.codec.Records;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.rpc.Frames;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Carries a message down a tree over exactly its targets, one step of its {@link TreeShape} on each broker. */
public final class Tree {
    private static final int GROUPS_ONLY = 1;
    private static final int IN_STREAM = 2;
    private static final int AFTER_UNSENT = 4;

    /**
     * @param broker the target's place in the view
     * @param number the message's place in the stream from its origin to this target
     */
    public record Target(int broker, long number, List<Filter> groups) {}

    @FunctionalInterface
    public interface Arrivals {
        void arrived(int origin, RoutedMessage routed, Target target);
    }

    private final Frames frames;
    private final Peers peers;
    private final Stats stats;
    private final int degree;

    public Tree(Frames frames, Peers peers, Stats stats, int degree, Arrivals arrivals) {
        this.frames = frames;
        this.peers = peers;
        this.stats = stats;
        this.degree = degree;
        frames.on(Frames.Kind.PUBLISH, (from, in) -> receive(in, arrivals));
    }

    boolean needsRelays(int targets) {
        return targets > degree;
    }

    void send(int origin, RoutedMessage routed, List<Target> targets) {
        int parts = TreeShape.parts(degree, targets.size());
        for (int part = 0; part < parts; part++) {
            int from = TreeShape.partStart(part, parts, targets.size());
            int to = TreeShape.partStart(part + 1, parts, targets.size());
            WireWriter out =
                    frames.item(peers.members().get(targets.get(from).broker), Lane.PAYLOAD, Frames.Kind.PUBLISH);
            out.writeVarLong(peers.viewNumber()).writeVarLong(origin).writeVarLong(routed.sequence());
            boolean inStream = routed.stream() != RoutedMessage.NO_STREAM;
            boolean afterUnsent = routed.lastUnsent() != 0;
            out.writeByte((routed.groupsOnly() ? GROUPS_ONLY : 0)
                    | (inStream ? IN_STREAM : 0)
                    | (afterUnsent ? AFTER_UNSENT : 0));
            if (inStream) {
                out.writeVarLong(routed.stream());
            }
            if (afterUnsent) {
                out.writeVarLong(routed.lastUnsent());
            }
            writeAll(routed.journalIds(), out);
            out.writeVarLong(to - from);
            for (int i = from; i < to; i++) {
                out.writeVarLong(targets.get(i).broker).writeVarLong(targets.get(i).number);
                writeAll(targets.get(i).groups, out);
            }
            routed.message().writeTo(out);
        }
        stats.add(Count.LINK_MESSAGES_SENT, parts);
    }

    private void receive(WireReader in, Arrivals arrivals) {
        boolean current = in.readVarLong() == peers.viewNumber();
        int places = current ? peers.members().size() : Integer.MAX_VALUE;
        int origin = in.readBelow(places);
        long sequence = in.readVarLong();
        int flags = in.readBelow(2 * AFTER_UNSENT);
        long stream = (flags & IN_STREAM) == 0 ? RoutedMessage.NO_STREAM : in.readVarLong();
        long lastUnsent = (flags & AFTER_UNSENT) == 0 ? 0 : in.readVarLong();
        List<MessageId> journalIds = readAll(MessageId.class, in);
        List<Target> targets = new ArrayList<>(2);
        for (int left = in.readCount(); left > 0; left--) {
            targets.add(new Target(in.readBelow(places), in.readVarLong(), readAll(Filter.class, in)));
        }
        InternalMessage message = InternalMessage.readFrom(in);
        // The origin routes again whatever it had open when the view changed.
        if (current && !targets.isEmpty()) {
            RoutedMessage routed = new RoutedMessage(
                    peers.members().get(origin),
                    sequence,
                    message,
                    journalIds,
                    (flags & GROUPS_ONLY) != 0,
                    "",
                    stream,
                    lastUnsent);
            stats.add(Count.LINK_MESSAGES_RECEIVED, 1);
            if (targets.size() > 1) {
                send(origin, routed, targets.subList(1, targets.size()));
            }
            arrivals.arrived(origin, routed, targets.get(0));
        }
    }

    private static void writeAll(List<? extends Record> items, WireWriter out) {
        out.writeVarLong(items.size());
        for (int i = 0; i < items.size(); i++) {
            Records.write(items.get(i), out);
        }
    }

    private static <R extends Record> List<R> readAll(Class<R> type, WireReader in) {
        int count = in.readCount();
        return count == 0
                ? List.of()
                : Stream.generate(() -> Records.read(type, in)).limit(count).toList();
    }
}
