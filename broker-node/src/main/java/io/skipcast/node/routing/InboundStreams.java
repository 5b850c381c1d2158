package io.skipcast.node.routing;

import io.skipcast.node.membership.Parts;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Frames;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The target's end of the streams. It puts each origin's parcels in order, drops repeats, and acknowledges once a turn:
 * what has arrived at once, and what is complete only when it is stored and this broker still serves.
 */
final class InboundStreams {
    private record Early(RoutedMessage parcel, List<Filter> groups) {}

    /** The parcels of one turn. */
    private static final class Batch {
        final List<Long> stored = new ArrayList<>();
        final Map<Long, LocalDelivery.Receipt> refusals = new LinkedHashMap<>();
        long end;
        boolean complete;
    }

    private static final class Stream {
        final long origin;
        final Map<Long, Early> early = new HashMap<>();
        final Deque<Batch> batches = new ArrayDeque<>();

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

    private final Parts parts;
    private final LocalDelivery recipient;
    private final long maxEarlyBytes;
    private List<Stream> streams = List.of();
    private @Nullable Runnable onClosed;
    private boolean farewellSent;

    InboundStreams(Parts parts, LocalDelivery recipient, long maxEarlyBytes) {
        this.parts = parts;
        this.recipient = recipient;
        this.maxEarlyBytes = maxEarlyBytes;
    }

    void installed() {
        streams = parts.peers().members().stream().map(Stream::new).toList();
        farewellSent = false;
    }

    /** Takes no more parcels, and calls back once every origin knows which were taken. */
    void close(Runnable closed) {
        onClosed = closed;
    }

    void arrived(int origin, RoutedMessage parcel, Tree.Target target) {
        if (onClosed != null) {
            return;
        }
        Stream stream = streams.get(origin);
        stream.acknowledgementDue = true;
        if (target.number() == stream.received) {
            deliver(stream, parcel, target.groups());
            while (!stream.early.isEmpty() && stream.early.containsKey(stream.received)) {
                Early next = stream.early.remove(stream.received);
                stream.earlyBytes -= next.parcel.message().weight();
                deliver(stream, next.parcel, next.groups);
            }
        } else if (target.number() > stream.received
                && stream.earlyBytes < maxEarlyBytes
                && stream.early.putIfAbsent(target.number(), new Early(parcel, target.groups())) == null) {
            stream.earlyBytes += parcel.message().weight();
        }
    }

    void endTurn() {
        for (int i = 0; i < streams.size(); i++) {
            Stream stream = streams.get(i);
            if (stream.open != null) {
                endBatch(stream, stream.open);
            }
            while (!stream.batches.isEmpty()
                    && stream.batches.getFirst().complete
                    && parts.serving().now()) {
                stream.completed = stream.batches.removeFirst().end;
                stream.acknowledgementDue = true;
            }
            if (stream.acknowledgementDue) {
                stream.acknowledgementDue = false;
                parts.frames()
                        .item(stream.origin, Lane.PAYLOAD, Frames.Kind.PUBLISHES_RECEIVED)
                        .writeVarLong(parts.peers().viewNumber())
                        .writeVarLong(stream.received)
                        .writeVarLong(stream.completed);
            }
        }
        if (onClosed != null && !farewellSent && streams.stream().allMatch(stream -> stream.batches.isEmpty())) {
            farewellSent = true;
            Countdown origins = new Countdown(onClosed);
            for (Stream stream : streams) {
                Runnable heard = origins.add();
                parts.peers().ask(stream.origin, new StreamClosed(stream.completed), (Peers.Done done) -> heard.run());
            }
            origins.start();
        }
    }

    private void deliver(Stream stream, RoutedMessage parcel, List<Filter> groups) {
        stream.received++;
        if (stream.open == null) {
            stream.open = new Batch();
        }
        Batch batch = stream.open;
        LocalDelivery.Receipt receipt = recipient.deliver(parcel, groups);
        if (receipt.stored()) {
            batch.stored.add(parcel.sequence());
        }
        if (receipt.refused()) {
            batch.refusals.put(parcel.sequence(), receipt);
        }
    }

    private void endBatch(Stream stream, Batch batch) {
        stream.open = null;
        batch.end = stream.received;
        stream.batches.add(batch);
        if (batch.stored.isEmpty()) {
            finish(stream, batch);
            return;
        }
        Runnable finish = parts.peers().inThisView(() -> finish(stream, batch));
        parts.ledger().journal().sync(stored -> {
            for (long sequence : stored ? List.<Long>of() : batch.stored) {
                List<Filter> groups = batch.refusals
                        .getOrDefault(sequence, LocalDelivery.Receipt.PLAIN)
                        .refusedGroups();
                batch.refusals.put(sequence, new LocalDelivery.Receipt(true, true, groups));
            }
            finish.run();
        });
    }

    /** The origin must know of a refusal before the acknowledgement lets it forget the parcel. */
    private void finish(Stream stream, Batch batch) {
        if (batch.refusals.isEmpty()) {
            batch.complete = true;
        } else {
            parts.peers().ask(stream.origin, new Refusals(batch.refusals), (Peers.Done done) -> batch.complete = true);
        }
    }
}
