package io.skipcast.broker.internal.io.disk;

import java.io.IOException;
import java.nio.file.Path;

/** A data directory that does not hold what was written to it. */
final class DamagedException extends IOException {
    private static final long serialVersionUID = 1;

    DamagedException(Path directory, String fault) {
        super("The data directory " + directory + " is damaged: " + fault
                + ". It was left as it is. Restore it from a backup, or move it away to start empty.");
    }
}
