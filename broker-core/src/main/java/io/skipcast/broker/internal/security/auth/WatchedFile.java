package io.skipcast.broker.internal.security.auth;

import io.skipcast.broker.internal.config.Setting;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.config.TextFiles;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file's latest content that made sense. Any thread may get it; one thread at a time polls. */
final class WatchedFile<T> implements Supplier<T> {
    private static final Logger LOG = LoggerFactory.getLogger(WatchedFile.class);

    private final Path path;
    private final Function<String, T> parser;
    private volatile T content;
    private String readStamp;
    private String seenStamp;

    private WatchedFile(Path path, Function<String, T> parser) throws IOException {
        this.path = path;
        this.parser = parser;
        this.readStamp = TextFiles.stamp(path);
        this.seenStamp = readStamp;
        this.content = read(path, parser);
    }

    /** Null if the setting is not given. The parser reports a mistake by an {@link IllegalArgumentException}. */
    static <T> @Nullable WatchedFile<T> open(Settings settings, Setting<Path> setting, Function<String, T> parser) {
        Path path = settings.find(setting).orElse(null);
        try {
            return path == null ? null : new WatchedFile<>(path, parser);
        } catch (IOException e) {
            throw settings.error(setting, String.valueOf(e.getMessage()));
        }
    }

    @Override
    public T get() {
        return content;
    }

    /** Whether there is new content. A change counts once it has stood for a poll, as it may be half written. */
    boolean poll(Stats stats) {
        String stamp = TextFiles.stamp(path);
        boolean settled = stamp.equals(seenStamp);
        seenStamp = stamp;
        if (!settled || stamp.equals(readStamp)) {
            return false;
        }
        try {
            T fresh = read(path, parser);
            if (!stamp.equals(TextFiles.stamp(path))) {
                return false;
            }
            readStamp = stamp;
            content = fresh;
            LOG.info("Reloaded {}", path);
            return true;
        } catch (IOException e) {
            readStamp = stamp;
            LOG.error("Kept the old content of a file, because the new does not load: {}", e.getMessage());
            stats.add(Count.AUTH_RELOADS_FAILED, 1);
            return false;
        }
    }

    private static <T> T read(Path path, Function<String, T> parser) throws IOException {
        try {
            return parser.apply(TextFiles.read(path));
        } catch (IllegalArgumentException e) {
            throw new IOException(path + ": " + e.getMessage(), e);
        }
    }
}
