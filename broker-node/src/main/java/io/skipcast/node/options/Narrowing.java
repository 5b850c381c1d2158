package io.skipcast.node.options;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.where.Condition;
import org.jspecify.annotations.Nullable;

/**
 * What one subscription's {@code where} and {@code max-rate} leave out.
 *
 * @param intervalMillis the least time between two messages of a topic, or 0
 * @param weight an estimate of its memory
 */
public record Narrowing(@Nullable Condition where, int intervalMillis, int weight) {
    public static final Narrowing NONE = new Narrowing(null, 0, 0);

    public boolean matches(InternalMessage message) {
        return where == null || where.matches(message);
    }
}
