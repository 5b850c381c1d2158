package io.skipcast.node.options;

import io.skipcast.node.where.ContentReader;
import io.skipcast.node.where.Expression;
import org.jspecify.annotations.Nullable;

/** Reads the text of a subscription's options for the node, and the messages that they are about. */
public interface OptionsFormat extends ContentReader {
    /** @param intervalMillis the least time between two messages of a topic, or 0 */
    record Parsed(@Nullable Expression where, int intervalMillis) {
        public static final Parsed NONE = new Parsed(null, 0);
    }

    /** For a query that was checked when its client subscribed. It does not throw. */
    Parsed readQuery(String query);
}
