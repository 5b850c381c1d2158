package io.skipcast.node.routing;

import io.skipcast.node.codec.Records;
import io.skipcast.node.codec.WireReader;
import io.skipcast.node.codec.WireWriter;
import io.skipcast.node.membership.Parts;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.rpc.Frames;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Carries a parcel down a tree over exactly its targets, one step of its {@link TreeShape} on each broker. */
final class Tree {
    private static final int GROUPS_ONLY = 1;

    /**
     * @param broker the target's place in the view
     * @param number the parcel's place in the stream from its origin to this target
     */
    record Target(int broker, long number, List<Filter> groups) {}

    @FunctionalInterface
    interface Arrivals {
        void arrived(int origin, RoutedMessage parcel, Target target);
    }

    private final Frames frames;
    private final Peers peers;
    private final Stats stats;
    private final int degree;

    Tree(Parts parts, int degree, Arrivals arrivals) {
        this.frames = parts.frames();
        this.peers = parts.peers();
        this.stats = parts.stats();
        this.degree = degree;
        frames.on(Frames.Kind.PUBLISH, (from, in) -> receive(in, arrivals));
    }

    void send(int origin, RoutedMessage parcel, List<Target> targets) {
        int parts = TreeShape.parts(degree, targets.size());
        for (int part = 0; part < parts; part++) {
            int from = TreeShape.partStart(part, parts, targets.size());
            int to = TreeShape.partStart(part + 1, parts, targets.size());
            WireWriter out =
                    frames.item(peers.members().get(targets.get(from).broker), Lane.PAYLOAD, Frames.Kind.PUBLISH);
            out.writeVarLong(peers.viewNumber()).writeVarLong(origin).writeVarLong(parcel.sequence());
            out.writeByte(parcel.groupsOnly() ? GROUPS_ONLY : 0);
            writeAll(parcel.earlierIds(), out);
            out.writeVarLong(to - from);
            for (int i = from; i < to; i++) {
                out.writeVarLong(targets.get(i).broker).writeVarLong(targets.get(i).number);
                writeAll(targets.get(i).groups, out);
            }
            parcel.message().writeTo(out);
        }
        stats.add(Count.LINK_MESSAGES_SENT, parts);
    }

    private void receive(WireReader in, Arrivals arrivals) {
        boolean current = in.readVarLong() == peers.viewNumber();
        int places = current ? peers.members().size() : Integer.MAX_VALUE;
        int origin = in.readBelow(places);
        long sequence = in.readVarLong();
        boolean groupsOnly = in.readBelow(2) == GROUPS_ONLY;
        List<MessageId> earlierIds = readAll(MessageId.class, in);
        List<Target> targets = new ArrayList<>(2);
        for (int left = in.readCount(); left > 0; left--) {
            targets.add(new Target(in.readBelow(places), in.readVarLong(), readAll(Filter.class, in)));
        }
        InternalMessage message = InternalMessage.readFrom(in);
        // The origin routes again whatever it had open when the view changed.
        if (current && !targets.isEmpty()) {
            RoutedMessage parcel =
                    new RoutedMessage(peers.members().get(origin), sequence, message, earlierIds, groupsOnly, "");
            stats.add(Count.LINK_MESSAGES_RECEIVED, 1);
            if (targets.size() > 1) {
                send(origin, parcel, targets.subList(1, targets.size()));
            }
            arrivals.arrived(origin, parcel, targets.get(0));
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
