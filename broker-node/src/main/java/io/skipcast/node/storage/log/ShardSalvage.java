package io.skipcast.node.storage.log;

import io.skipcast.wire.WireWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Copies all that can still be read of a shard into another store, and says what cannot. It blocks. */
public final class ShardSalvage {
    /** Under new names, the files cannot be mistaken for those of the shard's other copies. */
    private static final String PREFIX = "saved-";

    private final FileStore from;
    private final FileStore to;
    private final String directory;
    private final Consumer<String> losses;
    private final SortedMap<String, Long> sizes;

    private ShardSalvage(FileStore from, FileStore to, String directory, Consumer<String> losses) throws IOException {
        this.from = from;
        this.to = to;
        this.directory = directory;
        this.losses = losses;
        sizes = from.list(directory);
    }

    public static void copy(FileStore from, FileStore to, String directory, Consumer<String> losses)
            throws IOException {
        new ShardSalvage(from, to, directory, losses).run();
    }

    private void run() throws IOException {
        ScannedCopy scanned = ScannedCopy.scan(from, directory);
        if (scanned.manifests().isEmpty()) {
            losses.accept(directory + ": no manifest can be read, so none of its " + sizes.size() + " files is saved");
            return;
        }
        // An undamaged copy may have a later manifest whose files were still on their way.
        Manifest old = scanned.manifests().stream()
                .filter(manifest -> !scanned.fault().isEmpty()
                        || ScannedCopy.missing(manifest, scanned.soundBytes()).isEmpty())
                .max(Manifest.BY_AGE)
                .orElse(scanned.manifests().get(0));
        List<Manifest.FileRef> state = new ArrayList<>();
        List<Manifest.Segment> segments = new ArrayList<>();
        long nextSequence = old.nextSequence();
        for (Manifest.FileRef file : withOpen(old.state().stream(), old.openState())) {
            byte[] saved = save(file, "changes to sessions or retained topics");
            for (Blocks.Block batch : Blocks.prefix(saved)) {
                nextSequence = Math.max(
                        nextSequence, StateEntries.Commit.read(batch.reader()).nextSequence());
            }
            if (saved.length > 0) {
                state.add(write(file.name(), saved));
            }
        }
        for (Manifest.FileRef file : withOpen(old.segments().stream().map(Manifest.Segment::data), old.openSegment())) {
            byte[] saved = save(file, "messages");
            WireWriter rows = SegmentIndex.rowsOf(saved);
            SegmentIndex index = new SegmentIndex(rows.array(), 0, rows.size());
            if (index.size() > 0) {
                long last = index.sequence(index.size() - 1);
                nextSequence = Math.max(nextSequence, last + 1);
                segments.add(new Manifest.Segment(
                        index.sequence(0),
                        last,
                        write(file.name(), saved),
                        write(file.name() + ".index", SegmentIndex.fileOf(rows))));
            }
        }

        // The old open files are closed now, so the new ones need other names.
        String stem = PREFIX + old.stem() + "-next";
        Manifest manifest =
                new Manifest(old.identity(), old.epoch(), old.number() + 1, stem, nextSequence, state, segments);
        write(old.fileName(), Blocks.twice(manifest));
    }

    private List<Manifest.FileRef> withOpen(Stream<Manifest.FileRef> closed, String open) {
        return Stream.concat(closed, Stream.of(new Manifest.FileRef(open, sizes.getOrDefault(open, 0L))))
                .toList();
    }

    private byte[] save(Manifest.FileRef file, String contents) throws IOException {
        byte[] bytes = ScannedCopy.whole(from, directory, file.name(), sizes);
        WireWriter saved = new WireWriter();
        for (Blocks.Block block : Blocks.sound(bytes)) {
            if (block.end() <= file.bytes()) {
                saved.writeRaw(bytes, block.start(), block.end() - block.start());
            }
        }
        if (saved.size() < file.bytes()) {
            losses.accept("%s/%s: %d of its %d bytes of %s cannot be read"
                    .formatted(directory, file.name(), file.bytes() - saved.size(), file.bytes(), contents));
        }
        return saved.toByteArray();
    }

    private Manifest.FileRef write(String name, byte[] bytes) throws IOException {
        String saved = PREFIX + name;
        to.write(directory + "/" + saved, 0, bytes);
        to.force(directory + "/" + saved);
        return new Manifest.FileRef(saved, bytes.length);
    }
}
