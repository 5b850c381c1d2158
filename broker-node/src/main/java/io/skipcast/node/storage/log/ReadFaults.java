package io.skipcast.node.storage.log;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What went wrong in one pass over a log, which goes on past it. */
public final class ReadFaults {
    private final List<String> files = new ArrayList<>();
    private @Nullable IOException readError;

    /** The file of each message that the pass did not get. */
    public List<String> files() {
        return files;
    }

    /** Whether the disk refused a read, so that the messages may be sound after all. */
    public boolean mayPass() {
        return readError != null;
    }

    public String cause() {
        return readError == null ? "it is damaged" : String.valueOf(readError.getMessage());
    }

    void missed(String file) {
        files.add(file);
    }

    byte[] readOrNothing(FileStore store, String path, long offset, long length) {
        try {
            return store.read(path, offset, (int) length);
        } catch (IOException e) {
            readError = e instanceof DamagedFileException ? readError : e;
            return new byte[0];
        }
    }
}
