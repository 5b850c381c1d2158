package io.skipcast.node.storage.log;

import io.skipcast.wire.WireWriter;
import java.nio.ByteBuffer;

/**
 * Where a segment's messages lie: a row for each message and feed, in the order of the log. The rows have a fixed width,
 * so they are read as they are on the disk, with no decoding.
 */
final class SegmentIndex {
    static final int ROW_BYTES = 28;
    private static final int FEED = 8;
    private static final int OFFSET = 16;
    private static final int LENGTH = 20;
    private static final int EXPIRY = 24;
    private static final long NO_FEED = 0;
    private static final long MAX_EXPIRY_SECONDS = 0xFFFF_FFFFL;

    private final ByteBuffer rows;

    SegmentIndex(byte[] bytes, int from, int to) {
        rows = ByteBuffer.wrap(bytes, from, to - from).slice();
    }

    static void addRows(WireWriter out, LogRecord record, long offset, int length) {
        long expirySeconds = Math.min(MAX_EXPIRY_SECONDS, (record.message().expiresAtMillis() + 999) / 1_000);
        for (int i = 0; i < Math.max(1, record.feeds().length); i++) {
            byte[] row = ByteBuffer.allocate(ROW_BYTES)
                    .putLong(record.sequence())
                    .putLong(record.feeds().length == 0 ? NO_FEED : record.feeds()[i])
                    .putInt(Math.toIntExact(offset))
                    .putInt(length)
                    .putInt((int) expirySeconds)
                    .array();
            out.writeRaw(row, 0, ROW_BYTES);
        }
    }

    /** The rows for the sound messages among a segment's bytes. */
    static WireWriter rowsOf(byte[] segment) {
        WireWriter out = new WireWriter();
        Blocks.sound(segment)
                .forEach(block ->
                        addRows(out, LogRecord.read(block.reader()), block.start(), block.end() - block.start()));
        return out;
    }

    static byte[] fileOf(WireWriter rows) {
        WireWriter out = new WireWriter(rows.size() + Blocks.HEADER_BYTES);
        int start = Blocks.begin(out);
        Blocks.end(out.writeRaw(rows.array(), 0, rows.size()), start);
        return out.toByteArray();
    }

    int size() {
        return rows.limit() / ROW_BYTES;
    }

    long sequence(int row) {
        return rows.getLong(row * ROW_BYTES);
    }

    long feed(int row) {
        return rows.getLong(row * ROW_BYTES + FEED);
    }

    int offset(int row) {
        return rows.getInt(row * ROW_BYTES + OFFSET);
    }

    int length(int row) {
        return rows.getInt(row * ROW_BYTES + LENGTH);
    }

    /** In whole seconds, rounded up, or {@link Long#MAX_VALUE}. */
    long expiresAtMillis(int row) {
        long seconds = Integer.toUnsignedLong(rows.getInt(row * ROW_BYTES + EXPIRY));
        return seconds == 0 ? Long.MAX_VALUE : 1_000 * seconds;
    }

    /** The first row whose sequence number is at least this, or {@link #size}. */
    int ceiling(long sequence) {
        int low = 0;
        for (int high = size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (sequence(middle) < sequence) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** The first row from {@code row} on that is selected, or {@link #size}. */
    int next(int row, Selection selection) {
        int at = row;
        while (at < size() && !selection.contains(feed(at), sequence(at))) {
            long candidate = selection.ceiling(sequence(at));
            at = candidate > sequence(at) ? ceiling(candidate) : at + 1;
        }
        return at;
    }

    /** The first row of the message after that of this row. */
    int after(int row) {
        int at = row + 1;
        while (at < size() && sequence(at) == sequence(row)) {
            at++;
        }
        return at;
    }
}
