package io.skipcast.node.storage.log;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A shard's message log at one moment. It does not change, and its methods block, so they run on a {@link Disk}. */
public final class LogSnapshot {
    /** One read looks into no more segments than this, so that a sparse feed does not hold up other readers. */
    private static final int SEGMENTS_PER_READ = 16;

    final String directory;
    final Manifest manifest;
    final SegmentIndex openIndex;
    private final long end;

    /**
     * Messages in the order of the log.
     *
     * @param next where the next read goes on, which is {@link #end} if nothing is left
     */
    public record Page(List<LogRecord> records, long next, ReadFaults faults) {}

    LogSnapshot(String directory, Manifest manifest, SegmentIndex openIndex, long end) {
        this.directory = directory;
        this.manifest = manifest;
        this.openIndex = openIndex;
        this.end = end;
    }

    /** The sequence number after the last message. */
    public long end() {
        return end;
    }

    public LogSnapshot upTo(long earlierEnd) {
        return new LogSnapshot(directory, manifest, openIndex, earlierEnd);
    }

    /** Reads selected messages from {@code from} on, until it has {@code maxCount} of them or {@code maxBytes}. */
    public Page read(FileStore files, IndexCache indexes, Selection selection, long from, int maxCount, long maxBytes) {
        List<LogRecord> records = new ArrayList<>();
        ReadFaults faults = new ReadFaults();
        long next = selection.ceiling(from);
        long room = maxBytes;
        int count = 0;
        for (int visited = 0; next < end && visited < SEGMENTS_PER_READ && count < maxCount && room > 0; visited++) {
            Manifest.Segment segment = segmentFrom(next);
            SegmentIndex index = segment == null ? openIndex : indexes.get(files, directory, segment, faults);
            if (segment != null && index.size() == 0) {
                faults.missed(segment.data().name());
            }
            List<Integer> rows = new ArrayList<>();
            int row = index.next(index.ceiling(next), selection);
            for (;
                    row < index.size() && index.sequence(row) < end && count < maxCount && room > 0;
                    row = index.next(index.after(row), selection)) {
                rows.add(row);
                count++;
                room -= index.length(row);
            }
            String file =
                    segment == null ? manifest.openSegment() : segment.data().name();
            for (Blocks.Block block : readRows(files, file, index, rows, faults)) {
                records.add(LogRecord.read(block.reader()));
            }
            next = row < index.size()
                    ? index.sequence(row)
                    : segment == null ? end : selection.ceiling(segment.last() + 1);
        }
        return new Page(records, Math.min(next, end), faults);
    }

    /** Messages that lie side by side are read together. */
    List<Blocks.Block> readRows(
            FileStore files, String file, SegmentIndex index, List<Integer> rows, ReadFaults faults) {
        List<Blocks.Block> blocks = new ArrayList<>();
        for (int first = 0, last; first < rows.size(); first = last) {
            int start = index.offset(rows.get(first));
            int stop = start;
            for (last = first; last < rows.size() && index.offset(rows.get(last)) == stop; last++) {
                stop += index.length(rows.get(last));
            }
            byte[] bytes = faults.readOrNothing(files, directory + "/" + file, start, stop - start);
            for (int row : rows.subList(first, last)) {
                Blocks.Block block = Blocks.at(bytes, index.offset(row) - start);
                if (block == null) {
                    faults.missed(file);
                } else {
                    blocks.add(block);
                }
            }
        }
        return blocks;
    }

    /** The first closed segment that ends at or after this sequence number, or null for the open one. */
    private Manifest.@Nullable Segment segmentFrom(long sequence) {
        List<Manifest.Segment> segments = manifest.segments();
        int low = 0;
        for (int high = segments.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (segments.get(middle).last() < sequence) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low < segments.size() ? segments.get(low) : null;
    }
}
