package io.skipcast.node.routing.publish;

import io.skipcast.node.rpc.Frames;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ResendTimer;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.skipcast.wire.WireReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;

/**
 * The origin's end of the streams: it numbers its messages for each target and keeps them until they are acknowledged.
 * After a silence it resends them directly, so a dead relay or a reset link costs a timeout and never a message.
 */
final class OutboundStreams {
    private static final long FIRST_TIMEOUT_MILLIS = 300;
    private static final long LAST_TIMEOUT_MILLIS = 1_200;
    private static final long RESEND_BYTES = 4 << 20;

    @FunctionalInterface
    interface RefusalHandler {
        void refused(PendingPublish pending, long broker, LocalDelivery.Receipt receipt);
    }

    private static final class Stream {
        final Deque<PendingPublish> open = new ArrayDeque<>();
        final ResendTimer timer = new ResendTimer(FIRST_TIMEOUT_MILLIS, LAST_TIMEOUT_MILLIS);
        /** How many the target has in order, and how many of those it has acknowledged. */
        long received;

        long completed;
    }

    private final Peers peers;
    private final Tree tree;
    private final Stats stats;
    private final List<Tree.Target> targets = new ArrayList<>();
    private Stream[] streams = {};
    private int self;

    OutboundStreams(Frames frames, Peers peers, Stats stats, Tree tree, RefusalHandler onRefusal) {
        this.peers = peers;
        this.stats = stats;
        this.tree = tree;
        frames.on(Frames.Kind.PUBLISHES_RECEIVED, this::onAcknowledgement);
        peers.answer(Refusals.class, Lane.CONTROL, Peers.Done.class, (from, refusals, reply) -> {
            for (PendingPublish pending : streams[peers.members().indexOf(from)].open) {
                LocalDelivery.Receipt receipt = refusals.receipts().get(pending.routed.sequence());
                if (receipt != null) {
                    onRefusal.refused(pending, from, receipt);
                }
            }
            reply.accept(Peers.DONE);
        });
        peers.answer(StreamClosed.class, Lane.CONTROL, Peers.Done.class, (from, closed, reply) -> {
            complete(from, closed.completed());
            reply.accept(Peers.DONE);
        });
    }

    void installed() {
        streams = new Stream[peers.members().size()];
        Arrays.setAll(streams, place -> new Stream());
        self = peers.members().indexOf(peers.self());
    }

    /** Sends a publish to the other brokers at these places, which are in order. */
    void send(PendingPublish pending, int[] brokers) {
        int first = TreeShape.rowStart(self, brokers);
        for (int i = 0; i < brokers.length; i++) {
            int broker = brokers[(first + i) % brokers.length];
            Stream stream = streams[broker];
            targets.add(target(pending, broker, stream.completed + stream.open.size()));
            stream.open.add(pending);
        }
        pending.awaited += brokers.length;
        tree.send(self, pending.routed, targets);
        targets.clear();
    }

    void tick(long nowMillis) {
        for (int broker = 0; broker < streams.length; broker++) {
            if (streams[broker].timer.due(!streams[broker].open.isEmpty(), nowMillis)) {
                resend(broker, streams[broker]);
            }
        }
    }

    private void resend(int broker, Stream stream) {
        // If all have arrived, the last one goes again in case it was the acknowledgement that got lost.
        long from = Math.min(stream.received, stream.completed + stream.open.size() - 1);
        long number = stream.completed;
        long bytes = 0;
        for (Iterator<PendingPublish> open = stream.open.iterator(); open.hasNext() && bytes < RESEND_BYTES; number++) {
            PendingPublish pending = open.next();
            if (number >= from) {
                tree.send(self, pending.routed, List.of(target(pending, broker, number)));
                stats.add(Count.LINK_MESSAGES_RESENT, 1);
                bytes += pending.routed.message().weight();
            }
        }
    }

    private Tree.Target target(PendingPublish pending, int broker, long number) {
        return new Tree.Target(broker, number, pending.groupsAt(peers.members().get(broker)));
    }

    private void onAcknowledgement(long from, WireReader in) {
        long view = in.readVarLong();
        long received = in.readVarLong();
        long completed = in.readVarLong();
        int place = peers.members().indexOf(from);
        if (view != peers.viewNumber() || place < 0) {
            return;
        }
        Stream stream = streams[place];
        if (received > stream.received) {
            stream.received = received;
            stream.timer.progressed();
        }
        complete(from, completed);
    }

    private void complete(long broker, long completed) {
        Stream stream = streams[peers.members().indexOf(broker)];
        for (; stream.completed < completed && !stream.open.isEmpty(); stream.completed++) {
            stream.open.removeFirst().acknowledgedBy(broker);
        }
    }
}
