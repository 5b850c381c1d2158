package io.skipcast.node.storage;

import io.skipcast.node.membership.StoredView;
import io.skipcast.node.storage.log.Blocks;
import io.skipcast.node.storage.log.Disk;
import io.skipcast.node.storage.log.FileStore;
import io.skipcast.node.storage.plan.ShardTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The last view and its table of shards, on the disk. Each version is a new file, which is forced before the last goes. */
public final class ViewFile {
    public static final String DIRECTORY = "view";

    private final List<String> files;

    public record Contents(StoredView view, Optional<ShardTable> table) {}

    public ViewFile(List<String> existing) {
        files = new ArrayList<>(existing);
    }

    static Optional<Contents> read(FileStore store) throws IOException {
        Optional<Contents> latest = Optional.empty();
        for (Map.Entry<String, Long> file : store.list(DIRECTORY).entrySet()) {
            Optional<Contents> contents = Blocks.either(
                    Contents.class, store.read(DIRECTORY + "/" + file.getKey(), 0, Math.toIntExact(file.getValue())));
            latest = contents.isPresent() ? contents : latest;
        }
        return latest;
    }

    /** A task that may be run again if it fails. */
    public Disk.Task<Boolean> replace(Contents contents) {
        List<String> older = List.copyOf(files);
        long last = older.stream()
                .filter(file -> file.matches("\\d{19}"))
                .mapToLong(Long::parseLong)
                .max()
                .orElse(0);
        String name = "%019d".formatted(last + 1);
        files.clear();
        files.add(name);
        byte[] bytes = Blocks.twice(contents);
        return store -> {
            store.write(DIRECTORY + "/" + name, 0, bytes);
            store.force(DIRECTORY + "/" + name);
            for (String file : older) {
                store.delete(DIRECTORY + "/" + file);
            }
            return true;
        };
    }
}
