package io.skipcast.node.storage;

import io.skipcast.node.storage.log.Blocks;
import io.skipcast.node.storage.log.FileWrite;
import io.skipcast.node.storage.log.Manifest;
import io.skipcast.node.storage.log.ScannedCopy;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One shard's directory on this broker's disk, as the writes that have finished leave it. */
final class Copy {
    final String directory;
    /** Written since the last force began. */
    final Set<String> unforced = new LinkedHashSet<>();

    private final Map<String, Long> lengths;
    private final NavigableSet<Manifest> manifests = new TreeSet<>(Manifest.BY_AGE);
    private final boolean damaged;
    private Manifest.@Nullable Identity identity;
    private @Nullable Manifest complete;
    private ScannedCopy.@Nullable Watermark forced;
    private long bytes;

    Copy(String directory) {
        this(new ScannedCopy(directory, List.of(), Map.of(), "", 0));
    }

    /** Of a damaged copy only the sound bytes count, which spare its next owner from sending them. */
    Copy(ScannedCopy scanned) {
        directory = scanned.directory();
        lengths = new TreeMap<>(scanned.soundBytes());
        damaged = !scanned.fault().isEmpty();
        bytes = lengths.values().stream().mapToLong(Long::longValue).sum();
        scanned.manifests().forEach(manifest -> identity = manifest.identity());
        manifests.addAll(damaged ? List.of() : scanned.manifests());
        // A crash of the process leaves its last writes with the operating system.
        manifests.forEach(manifest ->
                unforced.addAll(List.of(manifest.fileName(), manifest.openState(), manifest.openSegment())));
        if (manifests.size() > 1) {
            unforced.addAll(lengths.keySet());
        }
        findComplete();
    }

    Manifest.@Nullable Identity identity() {
        return identity;
    }

    /** The latest manifest whose files are all here. */
    @Nullable
    Manifest complete() {
        return complete;
    }

    /** Whether a crash cut its making or its deletion short. */
    boolean isDebris() {
        return identity == null && !damaged;
    }

    long bytes() {
        return bytes;
    }

    long length(String file) {
        return lengths.getOrDefault(file, 0L);
    }

    List<Manifest.FileRef> missing(Manifest manifest) {
        return ScannedCopy.missing(manifest, lengths);
    }

    String path(String file) {
        return directory + "/" + file;
    }

    void wrote(FileWrite write) {
        long before = length(write.file());
        assert write.offset() <= before : "a file has no gaps";
        long after = Math.max(before, write.offset() + write.bytes().length);
        lengths.put(write.file(), after);
        bytes += after - before;
        unforced.add(write.file());
        if (write.file().endsWith(Manifest.SUFFIX)) {
            Manifest manifest = Blocks.either(Manifest.class, write.bytes()).orElseThrow();
            manifests.add(manifest);
            identity = manifest.identity();
        }
    }

    /** Call it after each batch. */
    void findComplete() {
        for (Manifest manifest : manifests.descendingSet()) {
            if (manifest == complete || missing(manifest).isEmpty()) {
                complete = manifest;
                return;
            }
        }
    }

    /** Its journal does not load. It stays incomplete until an owner has sent that again. */
    void distrust() {
        manifests.clear();
        complete = null;
        lengths.keySet().stream()
                .filter(file -> file.endsWith(".state"))
                .toList()
                .forEach(this::forget);
    }

    /** Where it stands now, if that is beyond what has been forced. */
    ScannedCopy.@Nullable Watermark unforcedMark() {
        ScannedCopy.Watermark mark = complete == null
                ? null
                : new ScannedCopy.Watermark(complete.epoch(), complete.number(), length(complete.openState()));
        return Objects.equals(mark, forced) ? null : mark;
    }

    /** Whether a force would free the files of an earlier manifest. */
    boolean hasObsoleteFiles() {
        return complete != null && complete != manifests.first();
    }

    /** Notes that the copy is on the disk up to the mark, and returns the files that only earlier manifests needed. */
    List<String> forcedUpTo(ScannedCopy.Watermark mark, Manifest manifest) {
        boolean sameManifest = forced != null && forced.epoch() == mark.epoch() && forced.number() == mark.number();
        forced = mark;
        if (sameManifest) {
            return List.of();
        }
        manifests.headSet(manifest, false).clear();
        Set<String> needed = manifests.stream().flatMap(Manifest::fileNames).collect(Collectors.toSet());
        List<String> obsolete = lengths.keySet().stream()
                .filter(file -> !needed.contains(file) && !file.equals(ScannedCopy.WATERMARK))
                .toList();
        obsolete.forEach(this::forget);
        return obsolete;
    }

    private void forget(String file) {
        bytes -= length(file);
        lengths.remove(file);
        unforced.remove(file);
    }
}
