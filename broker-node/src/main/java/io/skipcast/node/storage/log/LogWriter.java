package io.skipcast.node.storage.log;

import io.skipcast.node.codec.Records;
import io.skipcast.wire.WireWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * Turns a shard's changes into writes to its files. Messages go to the open segment, and state to the open journal file.
 * A batch counts once its block is in the journal, which is written last and says how far the segment had got.
 */
public final class LogWriter {
    private static final byte[] DELETED = {};
    private static final int MAX_INDEX_BYTES = 1 << 20;

    private final String token;
    private Manifest manifest;
    private WireWriter messages = new WireWriter();
    private WireWriter changes = new WireWriter();
    private WireWriter rows;
    private long segmentBytes;
    private long stateBytes;
    private long nextSequence;
    private long changeCount;
    private int droppedFiles;
    /** Until then the open files are another writer's, or do not exist. */
    private boolean rolled;

    /** A shard as its files had it. */
    public record Loaded(LogWriter writer, StateEntries entries) {}

    /** Closed segments that give way, and the messages and index that replace them, which may be empty. */
    public record Rewrite(List<Manifest.Segment> segments, byte[] data, byte[] index) {}

    /** Nothing is written until the first {@link #roll}. {@code token} must differ from that of every other writer. */
    public LogWriter(Manifest.Identity identity, long token) {
        this(new Manifest(identity, 0, 0, "", 1, List.of(), List.of()), token, new WireWriter());
    }

    private LogWriter(Manifest manifest, long token, WireWriter rows) {
        this.manifest = manifest;
        this.token = HexFormat.of().toHexDigits(token);
        this.rows = rows;
        nextSequence = manifest.nextSequence();
    }

    /**
     * Reads and checks a copy's state, as far as its open files have the lengths given. It must be rolled before it is
     * written. A backfill that was cut short may have brought a batch's journal without its messages, and that batch is left out.
     */
    public static Loaded load(
            FileStore files, String directory, Manifest manifest, long stateBytes, long segmentBytes, long token)
            throws IOException {
        StateEntries entries = new StateEntries();
        for (Manifest.FileRef file : manifest.state()) {
            readJournal(files, directory, file).forEach(entries::add);
        }
        StateEntries.Commit last = new StateEntries.Commit(0, manifest.nextSequence());
        int end = 0;
        for (Blocks.Block batch :
                readJournal(files, directory, new Manifest.FileRef(manifest.openState(), stateBytes))) {
            StateEntries.Commit commit = StateEntries.Commit.read(batch.reader());
            if (commit.segmentBytes() > segmentBytes) {
                break;
            }
            entries.add(batch);
            last = commit;
            end = batch.end();
        }
        byte[] segment = last.segmentBytes() == 0
                ? new byte[0]
                : files.read(directory + "/" + manifest.openSegment(), 0, (int) last.segmentBytes());
        LogWriter writer = new LogWriter(manifest, token, SegmentIndex.rowsOf(segment));
        writer.segmentBytes = last.segmentBytes();
        writer.stateBytes = end;
        writer.nextSequence = last.nextSequence();

        return new Loaded(writer, entries);
    }

    public Manifest manifest() {
        return manifest;
    }

    public long nextSequence() {
        return nextSequence;
    }

    /** The record must carry {@link #nextSequence}. */
    public void append(LogRecord record) {
        assert record.sequence() == nextSequence : "messages are appended in order";
        nextSequence++;
        int start = Blocks.begin(messages);
        record.writeTo(messages);
        Blocks.end(messages, start);
        SegmentIndex.addRows(rows, record, segmentBytes + start, messages.size() - start);
    }

    public void put(long key, Record entry) {
        changeCount++;
        StateEntries.writeChange(changes, entry.getClass(), key, Records.encode(entry));
    }

    public void delete(Class<? extends Record> type, long key) {
        changeCount++;
        StateEntries.writeChange(changes, type, key, DELETED);
    }

    /** What no batch has taken yet. */
    public int pendingBytes() {
        return messages.size() + changes.size();
    }

    /** The puts and deletes in the journal, which a load would have to read. */
    public long changeCount() {
        return changeCount;
    }

    /** Counts the changes of the journal that it was loaded from, once they have all been read. */
    public void count(StateEntries loaded) {
        changeCount += loaded.changes();
    }

    public long journalBytes() {
        return stateBytes
                + manifest.state().stream().mapToLong(Manifest.FileRef::bytes).sum();
    }

    public boolean isFull(long limitBytes) {
        return Math.max(segmentBytes, stateBytes) >= limitBytes || rows.size() >= MAX_INDEX_BYTES;
    }

    /** The log as it will stand once the pending batch is written. */
    public LogSnapshot snapshot(String directory) {
        return new LogSnapshot(directory, manifest, new SegmentIndex(rows.array(), 0, rows.size()), nextSequence);
    }

    /** Ends the batch. */
    public void commit(List<FileWrite> writes) {
        if (pendingBytes() == 0 || !rolled) {
            return;
        }
        if (messages.size() > 0) {
            writes.add(new FileWrite(manifest.openSegment(), segmentBytes, messages.toByteArray()));
            segmentBytes += messages.size();
            messages = new WireWriter();
        }
        WireWriter batch = new WireWriter(changes.size() + 32);
        int start = Blocks.begin(batch);
        new StateEntries.Commit(segmentBytes, nextSequence).writeTo(batch).writeRaw(changes.array(), 0, changes.size());
        Blocks.end(batch, start);
        writes.add(new FileWrite(manifest.openState(), stateBytes, batch.toByteArray()));
        stateBytes += batch.size();
        changes = new WireWriter();
    }

    /** Drops the journal's first files. Every live entry must have been put again since they closed. */
    public void dropJournalAtNextRoll(int files, long changesInThem) {
        droppedFiles = files;
        changeCount -= changesInThem;
    }

    /** Ends the batch, closes the open files, and starts others under a new manifest. */
    public void roll(Manifest.Identity identity, long epoch, List<Rewrite> rewrites, List<FileWrite> writes) {
        assert rolled || messages.size() == 0 : "no message is appended to a shard that has only been read";
        commit(writes);
        rolled = true;
        String stem = token + "-" + (manifest.number() + 1);
        List<FileWrite> made = new ArrayList<>();
        List<Manifest.FileRef> state = new ArrayList<>(
                manifest.state().subList(droppedFiles, manifest.state().size()));
        droppedFiles = 0;
        if (stateBytes > 0) {
            state.add(new Manifest.FileRef(manifest.openState(), stateBytes));
        }
        List<Manifest.Segment> segments = new ArrayList<>(manifest.segments());
        for (Rewrite rewrite : rewrites) {
            int place = segments.indexOf(rewrite.segments.get(0));
            segments.removeAll(rewrite.segments);
            if (rewrite.data.length > 0) {
                String name = stem + "-" + place;
                segments.add(
                        place,
                        new Manifest.Segment(
                                rewrite.segments.get(0).first(),
                                rewrite.segments
                                        .get(rewrite.segments.size() - 1)
                                        .last(),
                                create(name + ".log", rewrite.data, made),
                                create(name + ".index", rewrite.index, made)));
            }
        }
        if (rows.size() > 0) {
            segments.add(new Manifest.Segment(
                    manifest.nextSequence(),
                    nextSequence - 1,
                    new Manifest.FileRef(manifest.openSegment(), segmentBytes),
                    create(stem + ".index", SegmentIndex.fileOf(rows), made)));
        }
        manifest = new Manifest(
                identity, epoch, manifest.number() + 1, stem, nextSequence, List.copyOf(state), List.copyOf(segments));
        // The manifest goes first, so that no file is ever on a disk without a reason to keep it.
        writes.add(new FileWrite(manifest.fileName(), 0, Blocks.twice(manifest)));
        writes.addAll(made);
        rows = new WireWriter();
        segmentBytes = 0;
        stateBytes = 0;
    }

    private static Manifest.FileRef create(String name, byte[] bytes, List<FileWrite> writes) {
        writes.add(new FileWrite(name, 0, bytes));
        return new Manifest.FileRef(name, bytes.length);
    }

    private static List<Blocks.Block> readJournal(FileStore files, String directory, Manifest.FileRef file)
            throws IOException {
        List<Blocks.Block> batches = file.bytes() == 0
                ? List.of()
                : Blocks.prefix(files.read(directory + "/" + file.name(), 0, (int) file.bytes()));
        if ((batches.isEmpty() ? 0 : batches.get(batches.size() - 1).end()) != file.bytes()) {
            throw new DamagedFileException(directory + "/" + file.name() + " fails its checksum");
        }
        return batches;
    }
}
