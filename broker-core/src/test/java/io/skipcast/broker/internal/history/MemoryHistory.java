package io.skipcast.broker.internal.history;

import io.skipcast.broker.History;
import io.skipcast.broker.Message;
import io.skipcast.broker.PluginContext;
import io.skipcast.broker.PublishSequence;
import io.skipcast.broker.Qos;
import io.skipcast.broker.plugin.HistorySource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A history of one log, whose partition N has the topics under {@code N/}. A test can age it, cut it and make it again. */
final class MemoryHistory implements HistorySource, History {
    static final Duration REACH = Duration.ofHours(1);

    /** Runs before each search for a time, and may block it. */
    volatile Consumer<Instant> onSearch = time -> {};

    private record Stored(Message message, Instant time) {}

    private final List<List<Stored>> partitions = new ArrayList<>();
    private final long[] firsts;
    private int life;
    private PluginContext context;
    private PublishSequence sequence;

    MemoryHistory(int partitionCount) {
        firsts = new long[partitionCount];
        IntStream.range(0, partitionCount).forEach(number -> partitions.add(new ArrayList<>()));
    }

    static Message.Builder message(String topic, String text) {
        return Message.builder(topic).text(text).qos(Qos.AT_LEAST_ONCE);
    }

    /** Adds a record without publishing it. */
    synchronized Position store(Message message, Duration age) {
        int number = Integer.parseInt(message.topic().split("/")[0]);
        partitions.get(number).add(new Stored(message, Instant.now().minus(age)));
        return new Position(name(), partition(number), 0, partitions.get(number).size());
    }

    CompletableFuture<Boolean> publish(String topic, String text) {
        return publish(message(topic, text).build());
    }

    CompletableFuture<Boolean> publish(Message message) {
        return publish(message, store(message, Duration.ZERO));
    }

    CompletableFuture<Boolean> publish(Message message, Position position) {
        sequence = sequence == null ? context.newSequence() : sequence;
        return sequence.publish(message, position).toCompletableFuture();
    }

    synchronized void deleteAllOf(int number) {
        firsts[number] = partitions.get(number).size();
    }

    synchronized void makeAgain() {
        life++;
        partitions.forEach(List::clear);
    }

    @Override
    public String name() {
        return "memory";
    }

    @Override
    public void start(PluginContext given) {
        context = given;
    }

    @Override
    public List<History> histories() {
        return List.of(this);
    }

    @Override
    public Duration reach() {
        return REACH;
    }

    @Override
    public boolean covers(String filter) {
        return true;
    }

    @Override
    public boolean covers(String filter, Partition partition) {
        return filter.equals("#") || filter.startsWith("+/") || filter.startsWith(partition.number() + "/");
    }

    @Override
    public synchronized Map<Partition, Range> ranges() {
        Map<Partition, Range> ranges = new HashMap<>();
        for (int number = 0; number < firsts.length; number++) {
            ranges.put(
                    partition(number),
                    new Range(firsts[number], partitions.get(number).size()));
        }
        return ranges;
    }

    @Override
    public Map<Partition, Long> offsetsAt(Instant time, List<Partition> asked) {
        onSearch.accept(time);
        Map<Partition, Long> found = new HashMap<>();
        synchronized (this) {
            for (Partition partition : asked) {
                List<Stored> records = partitions.get(partition.number());
                IntStream.range(0, records.size())
                        .filter(offset -> !records.get(offset).time.isBefore(time))
                        .findFirst()
                        .ifPresent(offset -> found.put(partition, (long) offset));
            }
        }
        return found;
    }

    @Override
    public synchronized Batch read(Partition partition, long from) {
        if (from < firsts[partition.number()] || !partition.equals(partition(partition.number()))) {
            throw new GapException("it is gone");
        }
        List<Stored> records = partitions.get(partition.number());
        List<Entry> entries = IntStream.range((int) from, records.size())
                .mapToObj(offset -> new Entry(offset, records.get(offset).message))
                .toList();
        return new Batch(entries, records.size());
    }

    private Partition partition(int number) {
        return new Partition("log-" + life, number);
    }
}
