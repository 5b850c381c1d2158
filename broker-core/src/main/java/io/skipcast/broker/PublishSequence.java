package io.skipcast.broker;

import java.util.concurrent.CompletionStage;

/**
 * Messages that never overtake one another, not even when one fails and is published again. Once one fails for a reason
 * other than its size, the rest fail too. Wait for their answers, and publish again in a new sequence, from the first that
 * failed. Call it from one thread at a time.
 */
public interface PublishSequence {
    /** Completes with false if the message went to subscribers but could not be retained, as {@code limits.retained} is reached. */
    CompletionStage<Boolean> publish(Message message);

    /** The same, for a record of a {@link History}. Publish each partition's records in order, in one sequence. */
    CompletionStage<Boolean> publish(Message message, History.Position position);

    /** Sets or clears a retained message, and sends it to nobody. Completes with false if {@code limits.retained} is reached. */
    CompletionStage<Boolean> retain(Message message);

    /**
     * Lets the messages from here to the next {@link #flush} reach the broker in batches, which costs far less than one by one.
     * One that is too large still fails at once, but the rest may have no answer before the flush.
     */
    void hold();

    /** Hands over what is held back, and ends the {@link #hold}. */
    void flush();
}
