package io.skipcast.node.storage;

import io.skipcast.node.storage.log.FileStore;
import io.skipcast.node.storage.log.ScannedCopy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a broker finds on its disk when it starts. */
public record Recovered(
        Optional<ViewFile.Contents> view, List<String> viewFiles, List<ScannedCopy> copies, long spareBytes) {
    /** Blocks, and changes nothing. */
    public static Recovered scan(FileStore files) throws IOException {
        List<ScannedCopy> copies = new ArrayList<>();
        for (String directory : files.directories()) {
            if (!directory.equals(ViewFile.DIRECTORY)) {
                copies.add(ScannedCopy.scan(files, directory));
            }
        }
        return new Recovered(
                ViewFile.read(files), List.copyOf(files.list(ViewFile.DIRECTORY).keySet()), copies, files.spareBytes());
    }

    public long usedBytes() {
        return copies.stream()
                .flatMap(copy -> copy.soundBytes().values().stream())
                .mapToLong(Long::longValue)
                .sum();
    }
}
