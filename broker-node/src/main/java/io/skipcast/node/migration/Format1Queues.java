package io.skipcast.node.migration;

import io.skipcast.node.backlog.Cursor;
import io.skipcast.node.backlog.Entries;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Turns the queues of format 1 into one log, in which each session reads a feed of its own. A message is written once it
 * is next in all of its queues, so it is still stored once and every session keeps its order.
 */
final class Format1Queues {
    private static final int PACKET_IDS = 65_535;

    private static final class Message {
        final InternalMessage content;
        final List<Slot> next = new ArrayList<>();
        int unwritten;

        Message(InternalMessage content) {
            this.content = content;
        }
    }

    private record Slot(SessionQueue queue, Message message, Format1State.Place place) {}

    private static final class SessionQueue {
        final Format1State.Checkpoint checkpoint;
        final NavigableMap<Long, Slot> slots = new TreeMap<>();
        final List<Cursor.Unacknowledged> inFlight = new ArrayList<>();
        Entries.FeedEntry feed = new Entries.FeedEntry(0, 0, 0);
        long firstUnsent;
        long lastSentPosition;

        SessionQueue(Format1State.Checkpoint checkpoint) {
            this.checkpoint = checkpoint;
            lastSentPosition = checkpoint.sentUpTo();
        }
    }

    private final NewShard shard;
    private final Map<Long, SessionQueue> queues = new LinkedHashMap<>();
    private final Deque<Message> ready = new ArrayDeque<>();

    private Format1Queues(NewShard shard) {
        this.shard = shard;
    }

    /** Writes the messages, and each session's feed and progress. */
    static void write(Format1State state, NewShard shard) throws IOException {
        Format1Queues all = new Format1Queues(shard);
        state.sessions
                .keySet()
                .forEach(id -> all.queues.put(
                        id, new SessionQueue(state.checkpoints.getOrDefault(id, Format1State.Checkpoint.START))));
        state.queued.forEach(all::add);
        all.queues.values().forEach(all::advance);
        for (Map.Entry<Long, SessionQueue> each : all.queues.entrySet()) {
            all.finish(each.getKey(), each.getValue());
        }
    }

    private void add(Format1State.Queued queued) {
        Message message = new Message(queued.message());
        for (Format1State.Place place : queued.places()) {
            SessionQueue queue = queues.get(place.session());
            if (queue != null
                    && queue.checkpoint.holds(place.position())
                    && queue.slots.putIfAbsent(place.position(), new Slot(queue, message, place)) == null) {
                message.unwritten++;
            }
        }
    }

    private void advance(SessionQueue queue) {
        if (!queue.slots.isEmpty()) {
            Slot first = queue.slots.firstEntry().getValue();
            first.message.next.add(first);
            if (first.message.next.size() == first.message.unwritten) {
                ready.add(first.message);
            }
        }
    }

    private void finish(long id, SessionQueue queue) throws IOException {
        while (!queue.slots.isEmpty()) {
            // If none is ready, two queues disagree on the order, and a message is stored twice.
            append(ready.isEmpty() ? queue.slots.firstEntry().getValue().message : ready.removeFirst());
        }
        if (queue.feed.count() > 0) {
            shard.put(id, queue.feed);
        }
        long next = queue.firstUnsent == 0 ? shard.nextSequence() : queue.firstUnsent;
        shard.put(
                id,
                new Entries.ProgressEntry(
                        1,
                        0,
                        0,
                        Cursor.at(
                                next,
                                queue.inFlight,
                                queue.lastSentPosition == 0 ? 0 : packetId(queue.lastSentPosition))));
    }

    private void append(Message message) throws IOException {
        Map<DeliveryOptions, List<Slot>> groups = message.next.stream()
                .collect(Collectors.groupingBy(slot -> slot.place.options(), LinkedHashMap::new, Collectors.toList()));
        message.unwritten -= message.next.size();
        message.next.clear();
        for (Map.Entry<DeliveryOptions, List<Slot>> group : groups.entrySet()) {
            long sequence = shard.append(
                    group.getValue().stream()
                            .mapToLong(slot -> slot.place.session())
                            .toArray(),
                    group.getKey(),
                    message.content);
            group.getValue().forEach(slot -> written(slot, sequence));
        }
    }

    private void written(Slot slot, long sequence) {
        SessionQueue queue = slot.queue;
        long position = slot.place.position();
        queue.feed = new Entries.FeedEntry(
                sequence, queue.feed.count() + 1, queue.feed.bytes() + slot.message.content.weight());
        if (position <= queue.checkpoint.sentUpTo()) {
            Cursor.Stage sent =
                    slot.place.options().qos(slot.message.content) == 1 ? Cursor.Stage.AT_QOS_1 : Cursor.Stage.AT_QOS_2;
            queue.inFlight.add(new Cursor.Unacknowledged(
                    sequence,
                    packetId(position),
                    queue.checkpoint.released().contains(position) ? Cursor.Stage.RELEASED : sent));
        } else if (queue.firstUnsent == 0) {
            queue.firstUnsent = sequence;
            queue.lastSentPosition = position - 1;
        }
        queue.slots.remove(position);
        advance(queue);
    }

    /** The client may still hold the id that format 1 gave a position. */
    private static int packetId(long position) {
        return (int) ((position - 1) % PACKET_IDS) + 1;
    }
}
