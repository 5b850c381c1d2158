package io.skipcast.kafka;

import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** What a record counts for against a limit in bytes. */
final class Weights {
    /** The objects around a record, so that empty ones cannot pile up without end. */
    private static final int RECORD_OVERHEAD_BYTES = 200;

    private static final int HEADER_OVERHEAD_BYTES = 80;

    private Weights() {}

    static long of(byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
        long bytes = RECORD_OVERHEAD_BYTES + length(key) + length(value);
        for (Header header : headers.toArray()) {
            bytes += HEADER_OVERHEAD_BYTES + header.key().length() + length(header.value());
        }
        return bytes;
    }

    private static long length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
