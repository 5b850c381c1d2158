package io.skipcast.broker.internal.embedded;

import io.skipcast.broker.Message;
import io.skipcast.broker.PublishException;
import io.skipcast.broker.plugin.Origin;
import io.skipcast.node.model.InternalMessage;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One in-process publish, from the call to its answer. */
abstract class Publication {
    /** What these objects add to the weight of the message. */
    private static final int OVERHEAD_BYTES = 192;

    final Message message;
    final InternalMessage internal;
    final Origin origin;
    final int weight;

    /** Set for a message that must keep its place among others. */
    final @Nullable Sequence sequence;

    /** Whether it only sets a retained message. */
    boolean quiet;

    boolean retainedFull;
    long queuedAtNanos;

    @Nullable
    PublishException failure;

    /** A publish that stands alone, and fails if it cannot be retained. */
    static final class Lone extends Publication {
        final CompletableFuture<Void> result = new CompletableFuture<>();

        Lone(Message message, InternalMessage internal, Origin origin) {
            super(message, internal, origin, null);
        }

        @Override
        void answer() {
            if (failure == null) {
                result.complete(null);
            } else {
                result.completeExceptionally(failure);
            }
        }
    }

    /** A publish in a sequence, whose answer says whether it could be retained. */
    static final class InSequence extends Publication {
        final CompletableFuture<Boolean> result = new CompletableFuture<>();

        InSequence(Message message, InternalMessage internal, Origin origin, Sequence sequence) {
            super(message, internal, origin, sequence);
        }

        @Override
        void answer() {
            if (failure == null) {
                result.complete(!retainedFull);
            } else {
                result.completeExceptionally(failure);
            }
        }
    }

    private Publication(Message message, InternalMessage internal, Origin origin, @Nullable Sequence sequence) {
        this.message = message;
        this.internal = internal;
        this.origin = origin;
        this.sequence = sequence;
        weight = OVERHEAD_BYTES + internal.weight();
    }

    static long weightOf(Iterable<Publication> publications) {
        long bytes = 0;
        for (Publication publication : publications) {
            bytes += publication.weight;
        }
        return bytes;
    }

    /** What it keeps its order with. */
    Object publisher() {
        return sequence == null ? origin : sequence;
    }

    /** Notes why it failed, which its sequence must know at once, ahead of the answer. */
    void fail(PublishException cause) {
        failure = cause;
        if (sequence != null && cause.reason() != PublishException.Reason.TOO_LARGE) {
            sequence.brokenBy = cause;
        }
    }

    abstract void answer();
}
