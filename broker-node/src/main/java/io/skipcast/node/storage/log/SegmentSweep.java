package io.skipcast.node.storage.log;

import io.skipcast.wire.WireWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Looks through some of a log's segments for space to give back. A segment that nobody needs is dropped. Neighbours that
 * are mostly dead, or small, are rewritten as one, so that an absent client pins only its own messages.
 */
public final class SegmentSweep {
    private static final int SEGMENTS_PER_SWEEP = 32;
    private static final int SMALL_SEGMENTS_TO_MERGE = 8;

    private final LogSnapshot log;
    private final Selection live;
    private final Terms terms;
    private final Map<String, Long> liveBytesBefore;
    private final Map<String, Long> liveBytes = new HashMap<>();
    private final List<LogWriter.Rewrite> rewrites = new ArrayList<>();
    private long expired;
    private long firstExpiryMillis = Long.MAX_VALUE;
    private boolean unsettled;

    /** {@code pressed} if the disk is nearly full, when less garbage is worth a rewrite, and at once. */
    public record Terms(long segmentBytes, boolean pressed, long nowMillis) {}

    /**
     * @param resumeAt the sequence number at which the next sweep goes on, or 0 if this one reached the end
     * @param closeOpenSegment whether that one is mostly dead, and should be closed so that it can be swept
     * @param unsettled whether another look may find more, even if nothing changes
     * @param liveBytes by segment, for the next sweep to tell those that are still being read
     * @param expired how many messages that somebody wanted are left out because they have expired
     */
    public record Result(
            List<LogWriter.Rewrite> rewrites,
            long resumeAt,
            boolean closeOpenSegment,
            boolean unsettled,
            Map<String, Long> liveBytes,
            long expired,
            long firstExpiryMillis) {}

    private record Survey(List<Integer> rows, long liveBytes, long allBytes, int expired) {}

    private record Candidate(Manifest.Segment segment, SegmentIndex index, Survey survey, boolean wasteful) {}

    public SegmentSweep(LogSnapshot log, Selection live, Terms terms, Map<String, Long> liveBytesBefore) {
        this.log = log;
        this.live = live;
        this.terms = terms;
        this.liveBytesBefore = liveBytesBefore;
    }

    public Result run(FileStore files, long from) {
        List<Manifest.Segment> segments = log.manifest.segments().stream()
                .filter(segment -> segment.last() >= from)
                .toList();
        List<Candidate> run = new ArrayList<>();
        int looked = 0;
        for (;
                looked < segments.size()
                        && looked < SEGMENTS_PER_SWEEP
                        && rewrites.stream().allMatch(rewrite -> rewrite.data().length == 0);
                looked++) {
            consider(files, segments.get(looked), run);
        }
        finishRun(files, run);
        Survey open = survey(log.openIndex);
        long dead = open.allBytes - open.liveBytes;
        boolean close =
                dead > 0 && isWasteful(open) && (terms.pressed || open.expired > 0 || dead >= terms.segmentBytes / 64);
        return new Result(
                rewrites,
                looked < segments.size() ? segments.get(looked).first() : 0,
                close,
                unsettled || close,
                liveBytes,
                expired,
                firstExpiryMillis);
    }

    private void consider(FileStore files, Manifest.Segment segment, List<Candidate> run) {
        boolean dead = live.ceiling(segment.first()) > segment.last();
        SegmentIndex index = dead
                ? new SegmentIndex(new byte[0], 0, 0)
                : IndexCache.read(files, log.directory, segment, new ReadFaults());
        if (!dead && index.size() == 0) {
            // It cannot be read now, which is no reason to drop it.
            finishRun(files, run);
            return;
        }
        Survey survey = survey(index);
        if (survey.rows.isEmpty()) {
            expired += survey.expired;
            rewrites.add(new LogWriter.Rewrite(List.of(segment), new byte[0], new byte[0]));
            return;
        }
        liveBytes.put(segment.data().name(), survey.liveBytes);
        // While readers are still working through it, it will soon be dead without any copying.
        boolean settled = terms.pressed
                || Objects.equals(liveBytesBefore.get(segment.data().name()), survey.liveBytes);
        unsettled |= isWasteful(survey) && !settled;
        Candidate candidate = new Candidate(segment, index, survey, isWasteful(survey) && settled);
        boolean wanted = candidate.wasteful || segment.data().bytes() < terms.segmentBytes / 16;
        if (!wanted
                || run.stream().mapToLong(each -> each.survey.liveBytes).sum() + survey.liveBytes
                        > terms.segmentBytes / 2) {
            finishRun(files, run);
        }
        if (wanted) {
            run.add(candidate);
        }
    }

    private boolean isWasteful(Survey survey) {
        return survey.liveBytes <= survey.allBytes * (terms.pressed ? 0.9 : 0.5);
    }

    private Survey survey(SegmentIndex index) {
        List<Integer> rows = new ArrayList<>();
        long bytes = 0;
        int gone = 0;
        for (int row = index.next(0, live); row < index.size(); row = index.next(index.after(row), live)) {
            if (index.expiresAtMillis(row) <= terms.nowMillis) {
                gone++;
            } else {
                firstExpiryMillis = Math.min(firstExpiryMillis, index.expiresAtMillis(row));
                rows.add(row);
                bytes += index.length(row);
            }
        }
        int last = index.size() - 1;
        return new Survey(rows, bytes, last < 0 ? 0 : index.offset(last) + index.length(last), gone);
    }

    private void finishRun(FileStore files, List<Candidate> run) {
        if (run.size() >= SMALL_SEGMENTS_TO_MERGE || run.stream().anyMatch(Candidate::wasteful)) {
            WireWriter data = new WireWriter();
            ReadFaults faults = new ReadFaults();
            for (Candidate each : run) {
                for (Blocks.Block block :
                        log.readRows(files, each.segment.data().name(), each.index, each.survey.rows, faults)) {
                    data.writeRaw(block.bytes(), block.start(), block.end() - block.start());
                }
            }
            // A damaged segment stays as it is, since the other copy can mend it.
            if (faults.files().isEmpty()) {
                byte[] bytes = data.toByteArray();
                expired += run.stream().mapToInt(each -> each.survey.expired).sum();
                rewrites.add(new LogWriter.Rewrite(
                        run.stream().map(Candidate::segment).toList(),
                        bytes,
                        SegmentIndex.fileOf(SegmentIndex.rowsOf(bytes))));
            }
        }
        run.clear();
    }
}
