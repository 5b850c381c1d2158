package io.skipcast.node.storage.log;

import io.skipcast.wire.WireWriter;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** The indexes of the segments that were read last, which sessions that lag together share. It belongs to one disk queue. */
public final class IndexCache {
    private final Map<String, SegmentIndex> latestLast = new LinkedHashMap<>(16, 0.75f, true);
    private final long limitBytes;
    private long bytes;

    public IndexCache(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    SegmentIndex get(FileStore files, String directory, Manifest.Segment segment, ReadFaults faults) {
        SegmentIndex index = latestLast.get(segment.index().name());
        if (index == null) {
            index = read(files, directory, segment, faults);
            if (index.size() == 0) {
                return index;
            }
            latestLast.put(segment.index().name(), index);
            bytes += weight(index);
            for (Iterator<SegmentIndex> oldest = latestLast.values().iterator(); bytes > limitBytes; oldest.remove()) {
                bytes -= weight(oldest.next());
            }
        }
        return index;
    }

    /** An index says nothing that its segment does not, so a damaged one is made again. */
    static SegmentIndex read(FileStore files, String directory, Manifest.Segment segment, ReadFaults faults) {
        Blocks.Block block = Blocks.at(
                faults.readOrNothing(
                        files,
                        directory + "/" + segment.index().name(),
                        0,
                        segment.index().bytes()),
                0);
        if (block != null) {
            return new SegmentIndex(block.bytes(), Blocks.HEADER_BYTES, block.end());
        }
        WireWriter rows = SegmentIndex.rowsOf(faults.readOrNothing(
                files,
                directory + "/" + segment.data().name(),
                0,
                segment.data().bytes()));
        return new SegmentIndex(rows.array(), 0, rows.size());
    }

    private static long weight(SegmentIndex index) {
        return 256 + (long) SegmentIndex.ROW_BYTES * index.size();
    }
}
