package io.skipcast.node.model;

import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.util.Arrays;
import java.util.Set;

/**
 * An offset in each partition of one history. A partition that it does not name counts as 0, so one that is added later is
 * read from its start. Offsets only rise, until all are cleared.
 */
public final class Offsets {
    private static final long[] NO_PARTITIONS = {};

    /** Sorted, so that equal offsets make equal cursors. */
    private int[] logs = {};

    private long[][] byLog = {};

    /** Hears of one partition. */
    @FunctionalInterface
    public interface Visitor {
        void visit(int log, int partition, long offset);
    }

    public long get(int log, int partition) {
        int at = Arrays.binarySearch(logs, log);
        return at < 0 || partition >= byLog[at].length ? 0 : byLog[at][partition];
    }

    public boolean has(int log) {
        return Arrays.binarySearch(logs, log) >= 0;
    }

    public boolean namesOnly(Set<Integer> known) {
        return Arrays.stream(logs).allMatch(known::contains);
    }

    /** Names the partition from now on, even if its offset does not rise. */
    public void raise(int log, int partition, long offset) {
        long[] offsets = partitions(log, partition + 1);
        offsets[partition] = Math.max(offsets[partition], offset);
    }

    public void raise(Offsets other) {
        for (int i = 0; i < other.logs.length; i++) {
            long[] theirs = other.byLog[i];
            long[] ours = partitions(other.logs[i], theirs.length);
            for (int partition = 0; partition < theirs.length; partition++) {
                ours[partition] = Math.max(ours[partition], theirs[partition]);
            }
        }
    }

    /** Whether it names every log that the other does, and is nowhere behind it. */
    public boolean covers(Offsets other) {
        for (int i = 0; i < other.logs.length; i++) {
            if (!has(other.logs[i])) {
                return false;
            }
            for (int partition = 0; partition < other.byLog[i].length; partition++) {
                if (get(other.logs[i], partition) < other.byLog[i][partition]) {
                    return false;
                }
            }
        }
        return true;
    }

    public void clear() {
        logs = new int[0];
        byLog = new long[0][];
    }

    public Offsets copy() {
        Offsets copy = new Offsets();
        copy.raise(this);
        return copy;
    }

    public void forEach(Visitor visitor) {
        for (int i = 0; i < logs.length; i++) {
            for (int partition = 0; partition < byLog[i].length; partition++) {
                visitor.visit(logs[i], partition, byLog[i][partition]);
            }
        }
    }

    /** Partitions tend to fill evenly, so each offset is written as its difference from the one before, in zigzag form. */
    void writeTo(WireWriter out) {
        out.writeVarLong(logs.length);
        for (int i = 0; i < logs.length; i++) {
            HistoryCursor.writeId(out, logs[i]);
            out.writeVarLong(byLog[i].length);
            long previous = 0;
            for (long offset : byLog[i]) {
                long step = offset - previous;
                out.writeVarLong(step << 1 ^ step >> Long.SIZE - 1);
                previous = offset;
            }
        }
    }

    static Offsets readFrom(WireReader in) {
        Offsets read = new Offsets();
        int count = in.readCount();
        read.logs = new int[count];
        read.byLog = new long[count][];
        for (int i = 0; i < count; i++) {
            read.logs[i] = HistoryCursor.readId(in);
            in.expect(i == 0 || read.logs[i - 1] < read.logs[i], "logs out of order");
            read.byLog[i] = new long[in.readCount()];
            in.expect(read.byLog[i].length <= Position.MAX_PARTITIONS, "too many partitions");
            long offset = 0;
            for (int partition = 0; partition < read.byLog[i].length; partition++) {
                long zigzag = in.readVarLong();
                offset += zigzag >>> 1 ^ -(zigzag & 1);
                in.expect(offset >= 0, "a negative offset");
                read.byLog[i][partition] = offset;
            }
        }
        return read;
    }

    private long[] partitions(int log, int atLeast) {
        int at = Arrays.binarySearch(logs, log);
        if (at < 0) {
            at = -at - 1;
            logs = Arrays.copyOf(logs, logs.length + 1);
            byLog = Arrays.copyOf(byLog, logs.length);
            System.arraycopy(logs, at, logs, at + 1, logs.length - at - 1);
            System.arraycopy(byLog, at, byLog, at + 1, logs.length - at - 1);
            logs[at] = log;
            byLog[at] = NO_PARTITIONS;
        }
        if (byLog[at].length < atLeast) {
            byLog[at] = Arrays.copyOf(byLog[at], atLeast);
        }
        return byLog[at];
    }
}
