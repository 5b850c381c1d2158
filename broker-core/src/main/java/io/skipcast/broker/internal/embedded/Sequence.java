package io.skipcast.broker.internal.embedded;

import io.skipcast.broker.History;
import io.skipcast.broker.Message;
import io.skipcast.broker.PublishException;
import io.skipcast.broker.PublishSequence;
import io.skipcast.broker.internal.mqtt.codec.UserPropertyEncoder;
import io.skipcast.broker.internal.plugins.MessageConversion;
import io.skipcast.broker.plugin.Origin;
import io.skipcast.node.model.InternalMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A plugin's publishes that keep their order through failures, and the batch of them that it is holding back. */
final class Sequence implements PublishSequence {
    final long stream;

    /** The node breaks a stream at a refusal, and this breaks it for what has not reached the node. */
    volatile @Nullable PublishException brokenBy;

    private final InProcessPublisher publisher;
    private final Origin origin;
    private final long batchBytes;
    private final UserPropertyEncoder encoder = new UserPropertyEncoder();
    private List<Publication> batch = new ArrayList<>();
    private long heldBytes;
    private boolean holding;

    Sequence(InProcessPublisher publisher, Origin origin, long stream, long batchBytes) {
        this.publisher = publisher;
        this.origin = origin;
        this.stream = stream;
        this.batchBytes = batchBytes;
    }

    @Override
    public CompletionStage<Boolean> publish(Message message) {
        return add(message, toInternal(message), false);
    }

    @Override
    public CompletionStage<Boolean> publish(Message message, History.Position position) {
        return add(message, toInternal(message).at(MessageConversion.toInternal(position)), false);
    }

    @Override
    public CompletionStage<Boolean> retain(Message message) {
        return add(message, toInternal(message), true);
    }

    @Override
    public void hold() {
        holding = true;
    }

    @Override
    public void flush() {
        holding = false;
        submitBatch();
    }

    private InternalMessage toInternal(Message message) {
        return MessageConversion.toInternal(message, encoder::encode);
    }

    private CompletionStage<Boolean> add(Message message, InternalMessage internal, boolean quiet) {
        Publication.InSequence publication = new Publication.InSequence(message, internal, origin, this);
        publication.quiet = quiet;
        if (publisher.checkSize(publication)) {
            batch.add(publication);
            heldBytes += publication.weight;
            if (!holding || heldBytes >= batchBytes) {
                submitBatch();
            }
        }
        return publication.result;
    }

    private void submitBatch() {
        if (!batch.isEmpty()) {
            // A refusal runs the plugin's callbacks, which may publish.
            List<Publication> full = batch;
            batch = new ArrayList<>();
            heldBytes = 0;
            publisher.submit(full);
        }
    }
}
