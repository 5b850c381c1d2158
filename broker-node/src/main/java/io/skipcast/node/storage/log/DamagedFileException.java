package io.skipcast.node.storage.log;

import java.io.IOException;

/** A file is missing or fails its checksum. Any other failure to read it may pass, and is no reason to give it up. */
public final class DamagedFileException extends IOException {
    private static final long serialVersionUID = 1;

    public DamagedFileException(String message) {
        super(message);
    }
}
