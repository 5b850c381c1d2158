package io.skipcast.node.backlog;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.queue.Overflow;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.stats.Drop;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The messages that wait for one session under the operator's overflow rules. A rule drops single messages for a single
 * session, so unlike all others these are listed one by one, and a rule's limit counts only its own.
 */
final class RuledMessages {
    /** An estimate of the memory of one of them, less its topic. */
    private static final int ENTRY_BYTES = 240;

    private record Ruled(
            long key, Entries.RuledEntry entry, @Nullable Line line) {}

    /** The unsent messages of one rule, oldest first. */
    private static final class Line {
        final Map<Long, Ruled> bySequence = new LinkedHashMap<>();
        final Map<String, Ruled> latestByTopic = new HashMap<>();
        long bytes;
    }

    private final SessionShard shard;
    private final NavigableMap<Long, Ruled> all = new TreeMap<>();
    private final Map<QueueBudget.Rule, Line> lines = new HashMap<>(2);
    private long bytes;

    RuledMessages(SessionShard shard) {
        this.shard = shard;
    }

    int size() {
        return all.size();
    }

    long bytes() {
        return bytes;
    }

    LongStream sequencesFrom(long from) {
        return all.tailMap(from, true).keySet().stream().mapToLong(Long::longValue);
    }

    @Nullable
    DeliveryOptions optionsOf(long sequence) {
        Ruled ruled = all.get(sequence);
        return ruled == null ? null : ruled.entry.options();
    }

    Map<Long, DeliveryOptions> optionsBySequence() {
        Map<Long, DeliveryOptions> options = new HashMap<>();
        all.forEach((sequence, ruled) -> options.put(sequence, ruled.entry.options()));
        return options;
    }

    /** False if the rule's share is full and the rule drops nothing. */
    boolean offer(Entries.RuledEntry entry, QueueBudget.Rule rule) {
        Line line = lines.computeIfAbsent(rule, unused -> new Line());
        Ruled older = line.latestByTopic.get(entry.topic());
        if (older != null) {
            drop(older, Drop.SUPERSEDED);
        }
        QueueBudget budget = shard.context.budget;
        while (!line.bySequence.isEmpty()
                && (line.bytes + entry.weight() > budget.clientBytes()
                        || shard.context.ruledBytes > budget.brokerBytes())) {
            Drop limit = line.bytes + entry.weight() > budget.clientBytes()
                    ? Drop.CLIENT_QUEUE_FULL
                    : Drop.BROKER_QUEUES_FULL;
            if (!rule.overflow().drops()) {
                shard.context.stats.add(limit, 1);
                return false;
            }
            drop(line.bySequence.values().iterator().next(), limit);
            if (limit == Drop.BROKER_QUEUES_FULL) {
                break;
            }
        }
        long key = shard.newKey();
        add(key, entry, rule);
        shard.store.put(key, entry);
        return true;
    }

    /** {@code rule} is null for a message that may not be dropped: it has been sent, or its rule is gone. */
    void add(long key, Entries.RuledEntry entry, QueueBudget.@Nullable Rule rule) {
        Line line = rule == null ? null : lines.computeIfAbsent(rule, unused -> new Line());
        Ruled ruled = new Ruled(key, entry, line);
        all.put(entry.sequence(), ruled);
        account(entry, 1);
        if (rule != null && line != null) {
            line.bySequence.put(entry.sequence(), ruled);
            line.bytes += entry.weight();
            if (rule.overflow() == Overflow.KEEP_LATEST) {
                line.latestByTopic.put(entry.topic(), ruled);
            }
        }
    }

    /** Keeps a message from being dropped, as it is about to be sent. False if it has been dropped already. */
    boolean claim(long sequence) {
        Ruled ruled = all.get(sequence);
        if (ruled != null) {
            leaveLine(ruled);
        }
        return ruled != null;
    }

    /** For one that is finished. The floor may be long in passing it, as any held or unacknowledged message stops that. */
    void remove(long sequence) {
        Ruled ruled = all.get(sequence);
        if (ruled != null) {
            remove(ruled);
        }
    }

    void removeBefore(long floor) {
        while (!all.isEmpty() && all.firstKey() < floor) {
            remove(all.firstEntry().getValue());
        }
    }

    void saveAll() {
        all.values().forEach(ruled -> shard.store.put(ruled.key, ruled.entry));
    }

    private void drop(Ruled ruled, Drop reason) {
        remove(ruled);
        shard.context.stats.add(reason, 1);
    }

    private void remove(Ruled ruled) {
        leaveLine(ruled);
        all.remove(ruled.entry.sequence());
        account(ruled.entry, -1);
        shard.store.delete(Entries.RuledEntry.class, ruled.key);
        shard.store.released();
    }

    private void account(Entries.RuledEntry entry, int sign) {
        bytes += (long) sign * entry.weight();
        shard.ruledCount += sign;
        shard.context.ruledBytes += (long) sign * (ENTRY_BYTES + entry.topic().length());
    }

    private static void leaveLine(Ruled ruled) {
        if (ruled.line != null && ruled.line.bySequence.remove(ruled.entry.sequence()) != null) {
            ruled.line.bytes -= ruled.entry.weight();
            ruled.line.latestByTopic.remove(ruled.entry.topic(), ruled);
        }
    }
}
