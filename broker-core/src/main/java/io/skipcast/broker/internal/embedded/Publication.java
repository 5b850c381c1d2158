package io.skipcast.broker.internal.embedded;

import io.skipcast.broker.History;
import io.skipcast.broker.Message;
import io.skipcast.broker.PublishException;
import io.skipcast.broker.internal.plugins.MessageConversion;
import io.skipcast.broker.plugin.Origin;
import io.skipcast.node.model.InternalMessage;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One in-process publish, from the call to its answer. */
final class Publication {
    /** What these objects add to the weight of the message. */
    private static final int OVERHEAD_BYTES = 192;

    final Message message;
    final InternalMessage internal;
    final Origin origin;
    final CompletableFuture<Void> result = new CompletableFuture<>();

    /** Set for a message that must keep its place among others. */
    InProcessPublisher.@Nullable Sequence sequence;

    /** Whether it only sets a retained message. */
    boolean quiet;

    boolean retainedFull;
    long queuedAtNanos;

    @Nullable
    PublishException failure;

    Publication(Message message, History.@Nullable Position position, Origin origin) {
        this.message = message;
        InternalMessage plain = MessageConversion.toInternal(message);
        this.internal = position == null ? plain : plain.at(MessageConversion.toInternal(position));
        this.origin = origin;
    }

    /** What it keeps its order with. */
    Object publisher() {
        return sequence == null ? origin : sequence;
    }

    int weight() {
        return OVERHEAD_BYTES + internal.weight();
    }

    void answer() {
        if (failure == null) {
            result.complete(null);
        } else {
            result.completeExceptionally(failure);
        }
    }
}
