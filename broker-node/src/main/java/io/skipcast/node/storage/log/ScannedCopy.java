package io.skipcast.node.storage.log;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a start finds in one shard's directory. The scan changes nothing.
 *
 * @param manifests those that can be read, oldest first
 * @param soundBytes how much of each file can be relied on
 * @param fault what is wrong, if the directory lacks something that was forced to the disk; otherwise empty
 * @param tornBytes what was written and never forced, and did not outlast the machine
 */
public record ScannedCopy(
        String directory, List<Manifest> manifests, Map<String, Long> soundBytes, String fault, long tornBytes) {
    public static final String WATERMARK = "forced";

    /** How far the copy had been forced to the disk. Before this point a bad checksum is damage, and after it a torn tail. */
    public record Watermark(long epoch, long number, long stateBytes) {}

    public static ScannedCopy scan(FileStore files, String directory) throws IOException {
        SortedMap<String, Long> sizes = files.list(directory);
        List<Manifest> manifests = manifests(files, directory);
        Watermark forced = sizes.containsKey(WATERMARK)
                ? Blocks.either(Watermark.class, whole(files, directory, WATERMARK, sizes))
                        .orElse(null)
                : null;
        // Reading every segment would make a start as slow as the backlog is long. They are checked as they are read.
        Map<String, Long> sound = new TreeMap<>();
        manifests.stream()
                .filter(manifest -> forced != null && age(manifest, forced) == 0)
                .flatMap(manifest -> manifest.segments().stream())
                .flatMap(segment ->
                        Stream.of(segment.data().name(), segment.index().name()))
                .filter(sizes::containsKey)
                .forEach(file -> sound.put(file, sizes.get(file)));
        for (String file : sizes.keySet()) {
            if (!sound.containsKey(file)) {
                sound.put(file, (long) Blocks.prefixBytes(whole(files, directory, file, sizes)));
            }
        }
        Manifest usable = manifests.stream()
                .filter(manifest -> missing(manifest, sound).isEmpty())
                .max(Manifest.BY_AGE)
                .orElse(null);
        long stateBytes = 0;
        long torn = 0;
        if (usable != null && sizes.containsKey(usable.openState())) {
            stateBytes = committedBytes(
                    whole(files, directory, usable.openState(), sizes), sound.getOrDefault(usable.openSegment(), 0L));
            torn = sizes.getOrDefault(usable.openState(), 0L) - stateBytes;
            sound.put(usable.openState(), stateBytes);
        }
        return new ScannedCopy(
                directory,
                manifests,
                sound,
                forced == null ? "" : fault(manifests, usable, stateBytes, forced, sound),
                torn);
    }

    /** The closed files of a manifest that are not there in full. */
    public static List<Manifest.FileRef> missing(Manifest manifest, Map<String, Long> soundBytes) {
        return manifest.closedFiles().stream()
                .filter(file -> soundBytes.getOrDefault(file.name(), 0L) < file.bytes())
                .toList();
    }

    static List<Manifest> manifests(FileStore files, String directory) throws IOException {
        SortedMap<String, Long> sizes = files.list(directory);
        List<Manifest> manifests = new ArrayList<>();
        for (String file : sizes.keySet()) {
            if (file.endsWith(Manifest.SUFFIX)) {
                Blocks.either(Manifest.class, whole(files, directory, file, sizes))
                        .ifPresent(manifests::add);
            }
        }
        manifests.sort(Manifest.BY_AGE);
        return manifests;
    }

    static byte[] whole(FileStore files, String directory, String file, Map<String, Long> sizes) throws IOException {
        return sizes.containsKey(file)
                ? files.read(directory + "/" + file, 0, Math.toIntExact(sizes.getOrDefault(file, 0L)))
                : new byte[0];
    }

    /** The length of the batches whose messages are there too. */
    private static long committedBytes(byte[] journal, long segmentBytes) {
        return Blocks.prefix(journal).stream()
                .takeWhile(batch -> StateEntries.Commit.read(batch.reader()).segmentBytes() <= segmentBytes)
                .mapToLong(Blocks.Block::end)
                .max()
                .orElse(0);
    }

    private static String fault(
            List<Manifest> manifests,
            @Nullable Manifest usable,
            long stateBytes,
            Watermark forced,
            Map<String, Long> sound) {
        if (usable != null && age(usable, forced) >= 0) {
            return age(usable, forced) > 0 || stateBytes >= forced.stateBytes
                    ? ""
                    : usable.openState() + " or " + usable.openSegment() + " is cut short or fails its checksum";
        }
        return manifests.stream()
                .filter(manifest -> age(manifest, forced) >= 0)
                .flatMap(manifest -> missing(manifest, sound).stream())
                .findFirst()
                .map(file -> file.name() + " is missing, cut short or fails its checksum")
                .orElse("its manifest is missing or fails its checksum");
    }

    private static int age(Manifest manifest, Watermark forced) {
        return manifest.epoch() != forced.epoch
                ? Long.compare(manifest.epoch(), forced.epoch)
                : Long.compare(manifest.number(), forced.number);
    }
}
