package io.skipcast.client;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A handler that answers requests. It never asks to be called again, so no request can hold up those behind it. */
final class Responder implements Consumer<Message> {
    /** The user property of a reply that stands for a failure. */
    static final String ERROR = "skipcast-error";

    private static final Logger LOG = LoggerFactory.getLogger(Responder.class);

    private final Outbox outbox;
    private final BiConsumer<Message, Message.Builder> handler;
    private final Runnable onDropped;
    private final AtomicLong unanswered = new AtomicLong();

    Responder(Outbox outbox, BiConsumer<Message, Message.Builder> handler, Runnable onDropped) {
        this.outbox = outbox;
        this.handler = handler;
        this.onDropped = onDropped;
    }

    @Override
    public void accept(Message request) {
        if (!request.isRequest()) {
            drop(request, "it has no response topic, or one that starts with $");
            return;
        }
        Message reply = answer(request);
        Acknowledgement acknowledgement = request.acknowledgeLater();
        outbox.publish(reply).whenComplete((sent, failure) -> {
            if (failure != null) {
                drop(
                        request,
                        String.valueOf(Failures.explain("cannot publish to " + reply.topic(), failure)
                                .getMessage()));
            }
            acknowledgement.acknowledge();
        });
    }

    private Message answer(Message request) {
        try {
            Message.Builder reply = request.reply();
            handler.accept(request, reply);
            return reply.build();
        } catch (Throwable failure) {
            LOG.error("A responder has failed on {}", request, failure);
            // What was thrown is not for the requester's eyes.
            return request.reply().userProperty(ERROR, "the responder failed").build();
        }
    }

    private void drop(Message request, String why) {
        onDropped.run();
        long count = unanswered.incrementAndGet();
        if (Long.bitCount(count) == 1) {
            LOG.warn("No reply to {}: {}. That makes {} so far", request, why, count);
        }
    }
}
