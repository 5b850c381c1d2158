package io.skipcast.broker.internal.config;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A value as it was written.
 *
 * @param origin where, such as {@code broker.yaml line 3} or {@code --mqtt-port}
 * @param directory what a relative path in it is relative to, or null for the working directory
 */
record Value(String text, String origin, @Nullable Path directory) {
    static final String DEFAULT = "default";

    Value(String text, String origin) {
        this(text, origin, null);
    }
}
