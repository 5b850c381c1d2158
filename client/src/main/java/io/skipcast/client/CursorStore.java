package io.skipcast.client;

import java.nio.file.Path;
import java.util.Optional;

/** Keeps one subscription's cursor from one run of the application to the next. */
public interface CursorStore {

    /** A file of its own, in a directory that exists. It is replaced whole, so a crash leaves the old cursor or the new one. */
    static CursorStore file(Path path) {
        return new CursorFile(path);
    }

    /** Called once, by the call that subscribes. */
    Optional<String> load();

    /**
     * Called between handlers, once all messages up to the cursor are handled. While many wait, it is called once for them all.
     * If it throws, that is logged and the next cursor is tried.
     */
    void save(String cursor);
}
