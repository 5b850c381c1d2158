package io.skipcast.node.routing.publish;

import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Frames;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.ViewLocal;
import io.skipcast.node.storage.Storage;
import io.skipcast.wire.WireWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The target's end of the streams. It puts each origin's messages in order, drops repeats, and acknowledges once a turn:
 * what has arrived at once, and what is complete only when it is stored and this broker still serves.
 *
 * <p>An acknowledgement says how many have arrived, how many from the start are complete, and which later runs have just
 * become so. The runs keep a message that needs no disk from waiting for one that does. If they are lost, a later count
 * covers them.
 */
public final class InboundStreams {
    private record Early(RoutedMessage routed, List<Filter> groups) {}

    /** The numbers from {@code from} up to, but not including, {@code to}. */
    private record Run(long from, long to) {}

    /** The messages of one turn, by their numbers in the stream. */
    private static final class Batch {
        final long start;
        final List<Long> stored = new ArrayList<>();
        final Map<Long, LocalDelivery.Receipt> refusals = new LinkedHashMap<>();
        /** Those that were neither stored nor refused, up to {@link #plainFrom}. */
        final List<Run> plain = new ArrayList<>();

        long plainFrom;
        long end;
        boolean complete;

        Batch(long start) {
            this.start = start;
            plainFrom = start;
        }

        void endPlainRun(long to) {
            if (plainFrom < to) {
                plain.add(new Run(plainFrom, to));
            }
            plainFrom = to + 1;
        }
    }

    private static final class Stream {
        final long origin;
        final Map<Long, Early> early = new HashMap<>();
        final Deque<Batch> batches = new ArrayDeque<>();
        final List<Run> justCompleted = new ArrayList<>();

        @Nullable
        Batch open;

        long earlyBytes;
        long received;
        long completed;
        boolean acknowledgementDue;

        Stream(long origin) {
            this.origin = origin;
        }
    }

    private final Frames frames;
    private final Peers peers;
    private final LeaseGate lease;
    private final Storage storage;
    private final LocalDelivery localDelivery;
    private final long maxEarlyBytes;
    private final ViewLocal<List<Stream>> streamsByOrigin;
    private @Nullable Runnable onClosed;
    private final ViewLocal<Boolean> closeSent;

    public InboundStreams(
            Frames frames,
            Peers peers,
            LeaseGate lease,
            Storage storage,
            LocalDelivery localDelivery,
            long maxEarlyBytes) {
        this.frames = frames;
        this.peers = peers;
        this.lease = lease;
        this.storage = storage;
        this.localDelivery = localDelivery;
        this.maxEarlyBytes = maxEarlyBytes;
        streamsByOrigin = new ViewLocal<>(
                peers, () -> peers.members().stream().map(Stream::new).toList());
        closeSent = new ViewLocal<>(peers, () -> false);
    }

    /** Takes no more messages, and calls back once every origin knows which were taken. */
    public void close(Runnable closed) {
        onClosed = closed;
    }

    public void arrived(int origin, RoutedMessage routed, Tree.Target target) {
        if (onClosed != null) {
            return;
        }
        Stream stream = streamsByOrigin.get().get(origin);
        stream.acknowledgementDue = true;
        if (target.number() == stream.received) {
            deliver(stream, routed, target.groups());
            while (!stream.early.isEmpty() && stream.early.containsKey(stream.received)) {
                Early next = stream.early.remove(stream.received);
                stream.earlyBytes -= next.routed.message().weight();
                deliver(stream, next.routed, next.groups);
            }
        } else if (target.number() > stream.received
                && stream.earlyBytes < maxEarlyBytes
                && stream.early.putIfAbsent(target.number(), new Early(routed, target.groups())) == null) {
            stream.earlyBytes += routed.message().weight();
        }
    }

    public void endTurn() {
        List<Stream> streams = streamsByOrigin.get();
        for (int i = 0; i < streams.size(); i++) {
            Stream stream = streams.get(i);
            if (stream.open != null) {
                endBatch(stream, stream.open);
            }
            while (!stream.batches.isEmpty() && stream.batches.getFirst().complete && lease.now()) {
                stream.completed = stream.batches.removeFirst().end;
                stream.acknowledgementDue = true;
            }
            if (!stream.justCompleted.isEmpty()) {
                stream.justCompleted.removeIf(run -> run.to <= stream.completed || !lease.now());
            }
            if (stream.acknowledgementDue || !stream.justCompleted.isEmpty()) {
                acknowledge(stream);
            }
        }
        if (onClosed != null && !closeSent.get() && streams.stream().allMatch(stream -> stream.batches.isEmpty())) {
            closeSent.set(true);
            Countdown origins = new Countdown(onClosed);
            for (Stream stream : streams) {
                Runnable heard = origins.add();
                peers.ask(stream.origin, new StreamClosed(stream.completed), (Peers.Done done) -> heard.run());
            }
            origins.start();
        }
    }

    private void acknowledge(Stream stream) {
        stream.acknowledgementDue = false;
        WireWriter out = frames.item(stream.origin, Lane.PAYLOAD, Frames.Kind.PUBLISHES_RECEIVED)
                .writeVarLong(peers.viewNumber())
                .writeVarLong(stream.received)
                .writeVarLong(stream.completed)
                .writeVarLong(stream.justCompleted.size());
        stream.justCompleted.forEach(run -> out.writeVarLong(run.from).writeVarLong(run.to));
        stream.justCompleted.clear();
    }

    private void deliver(Stream stream, RoutedMessage routed, List<Filter> groups) {
        long number = stream.received++;
        if (stream.open == null) {
            stream.open = new Batch(number);
        }
        Batch batch = stream.open;
        LocalDelivery.Receipt receipt = localDelivery.deliver(routed, groups);
        if (receipt.stored()) {
            batch.stored.add(number);
        }
        if (receipt.refused()) {
            batch.refusals.put(number, receipt);
        }
        if (receipt.stored() || receipt.refused()) {
            batch.endPlainRun(number);
        }
    }

    private void endBatch(Stream stream, Batch batch) {
        stream.open = null;
        batch.end = stream.received;
        stream.batches.add(batch);
        batch.endPlainRun(batch.end);
        stream.justCompleted.addAll(batch.plain);
        if (batch.stored.isEmpty()) {
            finish(stream, batch);
            return;
        }
        storage.whenStored(peers.inThisView(() -> finish(stream, batch)), peers.inThisView(() -> {
            for (long number : batch.stored) {
                batch.refusals.put(
                        number,
                        batch.refusals
                                .getOrDefault(number, LocalDelivery.Receipt.PLAIN)
                                .unstored());
            }
            finish(stream, batch);
        }));
    }

    /** The origin must know of a refusal before the acknowledgement lets it forget the message. */
    private void finish(Stream stream, Batch batch) {
        if (batch.refusals.isEmpty()) {
            batch.complete = true;
        } else {
            peers.ask(stream.origin, new Refusals(batch.refusals), (Peers.Done done) -> {
                batch.complete = true;
                stream.justCompleted.add(new Run(batch.start, batch.end));
            });
        }
    }
}
