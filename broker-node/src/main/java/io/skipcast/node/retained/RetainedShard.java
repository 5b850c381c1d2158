package io.skipcast.node.retained;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Topics;
import io.skipcast.node.queue.UserBudget;
import io.skipcast.node.queue.UserBudget.Use;
import io.skipcast.node.storage.Shard;
import io.skipcast.node.storage.ShardContents;
import io.skipcast.node.storage.log.LogRecord;
import io.skipcast.node.storage.log.Selection;
import io.skipcast.node.storage.log.StateEntries;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The retained messages of one shard. Their payloads are in its log, and the heap has an index in the order of topics. */
final class RetainedShard implements ShardContents {
    private static final int SWEPT_PER_TICK = 500;
    private static final int REWRITTEN_PER_STEP = 5_000;
    /** Going through this many topics is as quick as asking a {@link LevelIndex}. */
    private static final int FEW_TOPICS = 8;
    /** An estimate of the memory of one entry of the index, less its topic. */
    private static final int INDEX_ENTRY_BYTES = 128;

    record Value(long sequence, int weight, long expiresAtMillis, long storedAtMillis, String user) {
        boolean expired(long nowMillis) {
            return expiresAtMillis != InternalMessage.NEVER_EXPIRES && nowMillis >= expiresAtMillis;
        }
    }

    final Shard store;
    private final UserBudget.Account account;

    private final Consumer<RetainedShard> onClose;
    private final NavigableMap<String, Value> index = new TreeMap<>();
    private final LevelIndexes byLevels = new LevelIndexes(index.navigableKeySet());
    private final Set<String> waitingWrites = new HashSet<>();
    private long bytes;
    private long indexBytes;
    private int expiring;
    private String sweptUpTo = "";

    RetainedShard(Shard store, UserBudget.Account account, Consumer<RetainedShard> onClose) {
        this.account = account;
        this.store = store;
        this.onClose = onClose;
    }

    /** The weight of its messages. */
    long bytes() {
        return bytes;
    }

    long indexBytes() {
        return indexBytes;
    }

    @Nullable
    Value get(String topic) {
        return index.get(topic);
    }

    boolean hasWaitingWrite(String topic) {
        return waitingWrites.contains(topic);
    }

    void writeWhenLoaded(String topic, Runnable write) {
        if (store.isLoaded()) {
            write.run();
            return;
        }
        waitingWrites.add(topic);
        store.whenLoaded(() -> {
            waitingWrites.remove(topic);
            write.run();
        });
    }

    void put(InternalMessage message, long storedAtMillis, String user) {
        Value value = new Value(
                store.nextSequence(), message.weight(), message.expiresAtMillis(), storedAtMillis, user.intern());
        store.append(new LogRecord(value.sequence, LogRecord.LOCAL, LogRecord.NO_FEEDS, 0, null, message));
        add(message.topic(), value);
        save(message.topic(), value);
    }

    void remove(String topic) {
        forget(topic, index.remove(topic));
        byLevels.remove(topic);
    }

    /** The entries after a topic that a pattern could match, in order. */
    Iterator<Map.Entry<String, Value>> candidates(String pattern, String after, long nowMillis) {
        NavigableMap<String, Value> range = underStem(pattern, after);
        Optional<List<String>> topics =
                hasFew(range) ? Optional.empty() : byLevels.candidates(pattern, after, nowMillis);
        return topics.isEmpty()
                ? range.entrySet().iterator()
                : topics.get().stream()
                        .map(topic -> Map.entry(topic, Objects.requireNonNull(index.get(topic))))
                        .iterator();
    }

    /** Reads the messages with these sequence numbers. One that has been replaced meanwhile may be left out. */
    void read(List<Long> sequences, List<InternalMessage> into, Runnable done) {
        read(new Selection(List.of(), sequences.stream().mapToLong(Long::longValue)), 0, into, done);
    }

    /** Removes the expired messages among the next few, and says how many those were. */
    int sweep(long nowMillis) {
        byLevels.dropIdle(nowMillis);
        if (expiring == 0) {
            return 0;
        }
        List<String> next = nextTopics(sweptUpTo, SWEPT_PER_TICK);
        sweptUpTo = next.size() < SWEPT_PER_TICK ? "" : next.get(next.size() - 1);
        int before = index.size();
        next.stream()
                .filter(topic -> Objects.requireNonNull(index.get(topic)).expired(nowMillis))
                .forEach(this::remove);
        return before - index.size();
    }

    @Override
    public boolean load(StateEntries entries, int limit) {
        return entries.take(RetainedEntry.class, limit, (sequence, entry) -> {
                    Value other = index.get(entry.topic());
                    // A value that was written during a load, or a salvaged journal, leaves an earlier one undeleted.
                    if (other != null && other.sequence > sequence) {
                        store.delete(RetainedEntry.class, sequence);
                        store.released();
                    } else {
                        add(
                                entry.topic(),
                                new Value(
                                        sequence,
                                        entry.weight(),
                                        entry.expiresAtMillis(),
                                        entry.storedAtMillis(),
                                        entry.user().intern()));
                    }
                })
                > 0;
    }

    @Override
    public long entryCount() {
        return index.size();
    }

    @Override
    public BooleanSupplier rewriteEntries() {
        String[] after = {""};
        return () -> {
            List<String> next = nextTopics(after[0], REWRITTEN_PER_STEP);
            next.forEach(topic -> save(topic, Objects.requireNonNull(index.get(topic))));
            after[0] = next.isEmpty() ? "" : next.get(next.size() - 1);
            return next.size() < REWRITTEN_PER_STEP;
        };
    }

    @Override
    public Selection live() {
        return new Selection(List.of(), index.values().stream().mapToLong(Value::sequence));
    }

    @Override
    public boolean isEmpty() {
        return index.isEmpty();
    }

    @Override
    public boolean isMovable() {
        return true;
    }

    @Override
    public void close() {
        account.close();
        onClose.accept(this);
    }

    private void read(Selection selection, long from, List<InternalMessage> into, Runnable done) {
        if (selection.ceiling(from) == Long.MAX_VALUE) {
            done.run();
            return;
        }
        store.read(selection, from, Integer.MAX_VALUE, Long.MAX_VALUE, page -> {
            page.records().forEach(record -> into.add(record.message()));
            if (page.next() > from) {
                read(selection, page.next(), into, done);
            } else {
                done.run();
            }
        });
    }

    private NavigableMap<String, Value> underStem(String pattern, String after) {
        String stem = Topics.stem(pattern);
        if (stem.isEmpty()) {
            return index.tailMap(after, false);
        }
        boolean exact = stem.equals(pattern);
        // Without the stem's closing slash, because a/# matches a as well.
        String from = exact ? stem : stem.substring(0, stem.length() - 1);
        String to = exact ? from + '\0' : from + (char) ('/' + 1);
        boolean resumes = after.compareTo(from) >= 0;
        return after.compareTo(to) >= 0
                ? Collections.emptyNavigableMap()
                : index.subMap(resumes ? after : from, !resumes, to, false);
    }

    /** A range of a tree knows its size only by counting it all. */
    private static boolean hasFew(NavigableMap<String, Value> range) {
        Iterator<String> topics = range.keySet().iterator();
        for (int i = 0; i < FEW_TOPICS && topics.hasNext(); i++) {
            topics.next();
        }
        return !topics.hasNext();
    }

    private List<String> nextTopics(String after, int limit) {
        List<String> topics = new ArrayList<>();
        for (Iterator<String> rest = index.tailMap(after, false).keySet().iterator();
                rest.hasNext() && topics.size() < limit; ) {
            topics.add(rest.next());
        }
        return topics;
    }

    private void add(String topic, Value value) {
        Value old = index.put(topic, value);
        if (old == null) {
            byLevels.add(topic);
        }
        forget(topic, old);
        account(topic, value, 1);
    }

    private void save(String topic, Value value) {
        store.put(
                value.sequence,
                new RetainedEntry(topic, value.weight, value.expiresAtMillis, value.storedAtMillis, value.user));
    }

    private void forget(String topic, @Nullable Value old) {
        if (old != null) {
            account(topic, old, -1);
            store.delete(RetainedEntry.class, old.sequence);
            store.released();
        }
    }

    private void account(String topic, Value value, int sign) {
        bytes += (long) sign * value.weight;
        indexBytes += (long) sign * (INDEX_ENTRY_BYTES + topic.length());
        account.add(value.user, Use.RETAINED_BYTES, (long) sign * value.weight);
        account.add(value.user, Use.RETAINED_INDEX_BYTES, (long) sign * (INDEX_ENTRY_BYTES + topic.length()));
        expiring += value.expiresAtMillis == InternalMessage.NEVER_EXPIRES ? 0 : sign;
    }
}
