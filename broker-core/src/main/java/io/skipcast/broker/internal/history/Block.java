package io.skipcast.broker.internal.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.History;
import io.skipcast.broker.internal.mqtt.codec.UserPropertyEncoder;
import io.skipcast.broker.internal.plugins.MessageConversion;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Topics;
import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a range of offsets in one partition. They lie in one array, which costs the garbage collector little however
 * many they are, and an index by topic lets each of many subscribers find its own few.
 */
final class Block {
    private static final int MAX_INDEXES = 2;
    private static final int OVERHEAD_BYTES = 256;
    private static final int RETAIN_FLAG = 4;

    final long start;
    final long end;

    private final long[] offsets;
    private final int[] starts;
    private final byte[] data;

    /** By a number of levels: for each message, the hash of that many of its topic's and then its own place, sorted. */
    private final Map<Integer, long[]> indexes = new HashMap<>(2);

    /** Takes one message. False if it wants no more. */
    @FunctionalInterface
    interface Taker {
        boolean take(long offset, InternalMessage message);
    }

    /** A filter, with what its topics have in common: so many levels, with this hash. */
    record Query(String filter, int levels, int hash) {
        static Query of(String filter) {
            String stem = Topics.stem(filter);
            int slashes = (int) stem.chars().filter(c -> c == '/').count();
            int levels = Topics.hasWildcard(filter) ? slashes : slashes + 1;
            byte[] utf8 = stem.getBytes(UTF_8);
            return new Query(filter, levels, hashOf(utf8, 0, utf8.length, levels));
        }
    }

    private Block(long start, long end, long[] offsets, int[] starts, byte[] data) {
        this.start = start;
        this.end = end;
        this.offsets = offsets;
        this.starts = starts;
        this.data = data;
    }

    /** Leaves out the entries from {@code end} on, and those that the broker would not have published. */
    static Block of(long start, long end, List<History.Entry> entries, Predicate<InternalMessage> withinLimits) {
        long[] offsets = new long[entries.size()];
        int[] starts = new int[entries.size()];
        WireWriter out = new WireWriter(256 * entries.size());
        UserPropertyEncoder encoder = new UserPropertyEncoder();
        int count = 0;
        for (History.Entry entry : entries) {
            InternalMessage message = MessageConversion.toInternal(entry.message(), encoder::encode);
            if (entry.offset() >= start && entry.offset() < end && withinLimits.test(message)) {
                offsets[count] = entry.offset();
                starts[count++] = out.size();
                out.writeBytes(message.topicUtf8()).writeByte(message.qos() | (message.retain() ? RETAIN_FLAG : 0));
                out.writeVarLong(
                        entry.message().expiry().map(Duration::toMillis).orElse(0L));
                out.writeBytes(message.payload()).writeBytes(message.properties());
            }
        }
        return new Block(start, end, Arrays.copyOf(offsets, count), Arrays.copyOf(starts, count), out.toByteArray());
    }

    /** This and the block that starts at its end, as one. */
    Block join(Block next) {
        int count = offsets.length;
        Block both = new Block(
                start,
                next.end,
                Arrays.copyOf(offsets, count + next.offsets.length),
                Arrays.copyOf(starts, count + next.starts.length),
                Arrays.copyOf(data, data.length + next.data.length));
        System.arraycopy(next.offsets, 0, both.offsets, count, next.offsets.length);
        System.arraycopy(next.data, 0, both.data, data.length, next.data.length);
        for (int i = 0; i < next.starts.length; i++) {
            both.starts[count + i] = data.length + next.starts[i];
        }
        return both;
    }

    /** Its memory, with all the indexes that it may come to have. */
    long bytes() {
        return OVERHEAD_BYTES + data.length + (long) offsets.length * (Integer.BYTES + (1 + MAX_INDEXES) * Long.BYTES);
    }

    /** Offers the matching messages from one offset up to another, in order. Gives the offset from which to go on. */
    long read(List<Query> queries, long from, long until, Taker taker) {
        int found = Arrays.binarySearch(offsets, from);
        int first = found < 0 ? -found - 1 : found;
        for (int place : candidates(queries, first)) {
            if (offsets[place] >= until) {
                break;
            }
            InternalMessage message = ifMatching(place, queries);
            if (message != null && !taker.take(offsets[place], message)) {
                return offsets[place] + 1;
            }
        }
        return Math.min(end, until);
    }

    private int[] candidates(List<Query> queries, int first) {
        if (queries.size() == 1) {
            return candidates(queries.get(0), first);
        }
        return queries.stream()
                .flatMapToInt(query -> IntStream.of(candidates(query, first)))
                .sorted()
                .distinct()
                .toArray();
    }

    private int[] candidates(Query query, int first) {
        long[] index = indexes.get(query.levels);
        if (index == null && query.levels > 0 && indexes.size() < MAX_INDEXES) {
            index = index(query.levels);
            indexes.put(query.levels, index);
        }
        if (index == null) {
            return IntStream.range(first, offsets.length).toArray();
        }
        int found = Arrays.binarySearch(index, key(query.hash, first));
        int from = found < 0 ? -found - 1 : found;
        int to = from;
        while (to < index.length && (int) (index[to] >> Integer.SIZE) == query.hash) {
            to++;
        }
        int[] places = new int[to - from];
        for (int i = 0; i < places.length; i++) {
            places[i] = (int) index[from + i];
        }
        return places;
    }

    private long[] index(int levels) {
        long[] index = new long[offsets.length];
        for (int place = 0; place < index.length; place++) {
            WireReader in = new WireReader(data, starts[place], data.length);
            int length = in.readCount();
            int topic = data.length - in.remaining();
            index[place] = key(hashOf(data, topic, topic + length, levels), place);
        }
        Arrays.sort(index);
        return index;
    }

    private @Nullable InternalMessage ifMatching(int place, List<Query> queries) {
        WireReader in = new WireReader(data, starts[place], data.length);
        byte[] topicUtf8 = in.readBytes();
        String topic = new String(topicUtf8, UTF_8);
        boolean matches = false;
        for (int i = 0; i < queries.size() && !matches; i++) {
            matches = Topics.matches(queries.get(i).filter, topic);
        }
        if (!matches) {
            return null;
        }
        int flags = in.readByte();
        long lifetimeMillis = in.readVarLong();
        return new InternalMessage(
                topic,
                topicUtf8,
                in.readBytes(),
                flags & ~RETAIN_FLAG,
                (flags & RETAIN_FLAG) != 0,
                in.readBytes(),
                lifetimeMillis == 0 ? InternalMessage.NEVER_EXPIRES : System.currentTimeMillis() + lifetimeMillis);
    }

    private static long key(int hash, int place) {
        return (long) hash << Integer.SIZE | place;
    }

    /** Of the first levels of a topic, less the slash after them. */
    private static int hashOf(byte[] utf8, int from, int to, int levels) {
        int hash = 0;
        int left = levels;
        for (int i = from; i < to && (utf8[i] != '/' || --left > 0); i++) {
            hash = 31 * hash + utf8[i];
        }
        return hash;
    }
}
