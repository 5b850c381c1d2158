package io.skipcast.broker.internal.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The move of a journal that must not be overwritten into a data directory of its own, inside the broker's. */
final class SetAside {
    static final String PREFIX = "set-aside-";

    private static final Logger LOG = LoggerFactory.getLogger(SetAside.class);
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss-SSS").withZone(ZoneOffset.UTC);

    private final Path directory;
    private final Path target;

    SetAside(Path directory) {
        this.directory = directory;
        this.target = directory.resolve(PREFIX + TIME.format(Instant.now()));
    }

    /** The journal must be closed. If this fails or is cut short, the directory still opens with the journal in it. */
    void run() throws IOException {
        PrivateFiles.ensureDirectory(target);
        for (String file : List.of(DataDirectory.FORMAT_FILE, DataDirectory.NAME_FILE)) {
            DataDirectory.writeText(target, file, DataDirectory.readText(directory, file));
        }
        // Both start from nothing: a journal may be ahead of its watermark, but not behind it.
        Watermark.create(target);
        Watermark.create(directory);
        Files.move(directory.resolve(ChunkFile.NAME), target.resolve(ChunkFile.NAME));
        ChunkFile.forceEntries(target);
        LOG.warn(
                "The cluster has moved on, and may lack state that this broker had stored. That is kept in {}: "
                        + "start a lone broker on that directory to read it, and delete it when you are done.",
                target);
    }
}
