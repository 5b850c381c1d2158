package io.skipcast.node.retained;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Topics;
import io.skipcast.node.storage.TypedJournal;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The retained messages that this broker keeps, in the order of their topics. */
final class RetainedShard {
    private static final int SWEPT_PER_TICK = 2_000;

    /** The time only settles which of two copies is newer, when clusters that ran apart are joined. */
    @Tag(1)
    record Retained(InternalMessage message, long storedAtMillis) {}

    /** {@code truncated} if more matched than the reader had room for. */
    record Found(List<InternalMessage> messages, boolean truncated) {}

    private record Slot(long key, Retained retained) {}

    private final TypedJournal ledger;
    private final long limitBytes;
    private final NavigableMap<String, Slot> slots = new TreeMap<>();
    private long bytes;
    private int expiring;
    private String sweptUpTo = "";

    RetainedShard(TypedJournal ledger, long limitBytes) {
        this.ledger = ledger;
        this.limitBytes = limitBytes;
    }

    int size() {
        return slots.size();
    }

    Stream<Retained> all() {
        return slots.values().stream().map(Slot::retained);
    }

    /** An empty payload clears the topic. False if there is no room, and then nothing has changed. */
    boolean retain(InternalMessage message, long nowMillis) {
        if (message.payload().length == 0) {
            remove(message.topic());
            return true;
        }
        Slot old = slots.get(message.topic());
        long growth = message.weight() - (old == null ? 0 : old.retained.message.weight());
        if (!ledger.journal().hasRoom() || (growth > 0 && bytes + growth > limitBytes)) {
            return false;
        }
        put(new Retained(message, nowMillis));
        return true;
    }

    /** Takes over a message that was acknowledged elsewhere, so no limit applies. */
    void adopt(Retained retained) {
        Slot old = slots.get(retained.message.topic());
        if (old == null || old.retained.storedAtMillis < retained.storedAtMillis) {
            put(retained);
        }
    }

    void remove(String topic) {
        Slot old = slots.remove(topic);
        if (old != null) {
            ledger.delete(old.key);
            account(old.retained.message, -1);
        }
    }

    Found find(String pattern, long maxBytes, long nowMillis) {
        String stem = Topics.stem(pattern);
        boolean exact = stem.equals(pattern);
        // Without the stem's closing slash, because a/# matches a as well.
        String from = exact || stem.isEmpty() ? stem : stem.substring(0, stem.length() - 1);
        SortedMap<String, Slot> range = exact
                ? slots.subMap(from, true, from, true)
                : stem.isEmpty() ? slots : slots.subMap(from, from + (char) ('/' + 1));
        List<InternalMessage> messages = new ArrayList<>();
        long room = maxBytes;
        for (Slot slot : range.values()) {
            InternalMessage message = slot.retained.message;
            if (Topics.matches(pattern, message.topic()) && !message.expired(nowMillis)) {
                if (room <= 0) {
                    return new Found(messages, true);
                }
                room -= message.weight();
                messages.add(message);
            }
        }
        return new Found(messages, false);
    }

    /** Removes the expired messages among the next few, and says how many those were. */
    int sweep(long nowMillis) {
        if (expiring == 0) {
            return 0;
        }
        List<InternalMessage> next = slots.tailMap(sweptUpTo, false).values().stream()
                .limit(SWEPT_PER_TICK)
                .map(slot -> slot.retained.message)
                .toList();
        sweptUpTo =
                next.size() < SWEPT_PER_TICK ? "" : next.get(next.size() - 1).topic();
        int before = slots.size();
        next.stream().filter(message -> message.expired(nowMillis)).forEach(message -> remove(message.topic()));
        return before - slots.size();
    }

    private void put(Retained retained) {
        Slot old = slots.get(retained.message.topic());
        Slot slot = new Slot(old == null ? ledger.newKey() : old.key, retained);
        if (old != null) {
            account(old.retained.message, -1);
        }
        slots.put(retained.message.topic(), slot);
        ledger.put(slot.key, retained);
        account(retained.message, 1);
    }

    private void account(InternalMessage message, int sign) {
        bytes += (long) sign * message.weight();
        expiring += message.expiresAtMillis() == InternalMessage.NEVER_EXPIRES ? 0 : sign;
    }
}
