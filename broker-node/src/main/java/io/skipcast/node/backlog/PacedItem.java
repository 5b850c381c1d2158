package io.skipcast.node.backlog;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.pacing.TopicPacer;

/**
 * A stored message that goes through its connection's pacer. While it is held, the session's cursor names it, so it outlives
 * a disconnection, a move and a crash just as a message in flight does.
 */
record PacedItem(BacklogSender sender, PartReader part, BacklogPage.Item item) implements TopicPacer.Delivery {
    @Override
    public InternalMessage message() {
        return item.message();
    }

    @Override
    public int intervalMillis() {
        return item.options().intervalMillis();
    }

    @Override
    public boolean isReady() {
        return sender.isReadyForHeld();
    }

    @Override
    public void send() {
        part.release(item.sequence());
        sender.sendNow(part, item);
    }

    @Override
    public Runnable removal() {
        return sender.removalOf(part, item);
    }
}
