package io.skipcast.node.storage;

import io.skipcast.node.storage.log.FileStore;
import io.skipcast.node.storage.log.ShardSalvage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Copies all that can still be read of a broker's files into an empty store. It blocks. */
public final class DirectorySalvage {
    private DirectorySalvage() {}

    /** Says what could not be read. The table of shards is left out, so that a start does not ask for those that are gone. */
    public static List<String> copy(FileStore from, FileStore to) throws IOException {
        List<String> losses = new ArrayList<>();
        for (String directory : from.directories()) {
            if (!directory.equals(ViewFile.DIRECTORY)) {
                ShardSalvage.copy(from, to, directory, losses::add);
            }
        }
        Optional<ViewFile.Contents> view = ViewFile.read(from);
        if (view.isPresent()) {
            new ViewFile(List.of())
                    .replace(new ViewFile.Contents(view.get().view(), Optional.empty()))
                    .run(to);
        }
        return losses;
    }
}
