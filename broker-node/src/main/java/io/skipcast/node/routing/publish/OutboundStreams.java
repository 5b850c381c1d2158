package io.skipcast.node.routing.publish;

import io.skipcast.node.rpc.Frames;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ResendTimer;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import io.skipcast.wire.WireReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The origin's end of the streams: it numbers its messages for each target and keeps them until they are acknowledged.
 * After a silence it resends them directly, so a dead relay or a reset link costs a timeout and never a message. A
 * silent broker relays nothing until it is heard again.
 */
final class OutboundStreams {
    private static final long FIRST_TIMEOUT_MILLIS = 300;
    private static final long LAST_TIMEOUT_MILLIS = 1_200;
    /** Shorter, since a message that is stuck at a relay holds up other publishers' messages to a healthy broker. */
    private static final int RELAY_TIMEOUT_TICKS = 3;

    private static final long RESEND_BYTES = 4 << 20;

    @FunctionalInterface
    interface RefusalHandler {
        void refused(PendingPublish pending, long broker, LocalDelivery.Receipt receipt);
    }

    private static final class Stream {
        final StreamWindow open = new StreamWindow();
        final ResendTimer timer = new ResendTimer(FIRST_TIMEOUT_MILLIS, LAST_TIMEOUT_MILLIS);
        /** How many the target has in order. */
        long received;
        /** No message from this number on went through a relay. */
        long directFrom;

        int silentTicks;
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
            refusals.receipts().forEach((number, receipt) -> {
                PendingPublish pending = streamTo(from).open.get(number);
                if (pending != null) {
                    onRefusal.refused(pending, from, receipt);
                }
            });
            reply.accept(Peers.DONE);
        });
        peers.answer(StreamClosed.class, Lane.CONTROL, Peers.Done.class, (from, closed, reply) -> {
            streamTo(from).open.acknowledge(0, closed.completed(), from);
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
            Tree.Target target = target(pending, broker, streams[broker].open.add(pending));
            if (streams[broker].silentTicks < RELAY_TIMEOUT_TICKS) {
                targets.add(target);
            } else {
                tree.send(self, pending.routed(), List.of(target));
            }
        }
        if (tree.needsRelays(targets.size())) {
            targets.forEach(target -> streams[target.broker()].directFrom = target.number() + 1);
        }
        pending.awaited += brokers.length;
        tree.send(self, pending.routed(), targets);
        targets.clear();
    }

    void tick(long nowMillis) {
        for (int broker = 0; broker < streams.length; broker++) {
            Stream stream = streams[broker];
            stream.silentTicks = stream.received < stream.open.end() ? stream.silentTicks + 1 : 0;
            boolean relayFailed = stream.silentTicks == RELAY_TIMEOUT_TICKS && stream.received < stream.directFrom;
            if (stream.timer.due(!stream.open.isEmpty(), nowMillis) || relayFailed) {
                resend(broker, stream);
            }
        }
    }

    private void resend(int broker, Stream stream) {
        // If all have arrived, one goes again in case it was the acknowledgement that got lost.
        boolean allArrived = stream.received >= stream.open.end();
        long end = allArrived ? stream.open.start() + 1 : stream.open.end();
        long bytes = 0;
        for (long number = allArrived ? end - 1 : stream.received; number < end && bytes < RESEND_BYTES; number++) {
            PendingPublish pending = stream.open.get(number);
            if (pending != null) {
                tree.send(self, pending.routed(), List.of(target(pending, broker, number)));
                stats.add(Count.LINK_MESSAGES_RESENT, 1);
                bytes += pending.message.weight();
            }
        }
    }

    private Tree.Target target(PendingPublish pending, int broker, long number) {
        return new Tree.Target(broker, number, pending.groupsAt(peers.members().get(broker)));
    }

    /** See {@link InboundStreams} for what it says. */
    private void onAcknowledgement(long from, WireReader in) {
        boolean current =
                in.readVarLong() == peers.viewNumber() && peers.members().contains(from);
        Stream stream = current ? streamTo(from) : new Stream();
        long received = in.readVarLong();
        if (received > stream.received) {
            stream.received = received;
            stream.silentTicks = 0;
            stream.timer.progressed();
        }
        stream.open.acknowledge(0, in.readVarLong(), from);
        for (int runs = in.readCount(); runs > 0; runs--) {
            stream.open.acknowledge(in.readVarLong(), in.readVarLong(), from);
        }
    }

    private Stream streamTo(long broker) {
        return streams[peers.members().indexOf(broker)];
    }
}
