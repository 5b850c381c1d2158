package io.skipcast.node.pacing;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.queue.QueueBudget;

/** The memory in which one connection's messages are held back: a quarter of its queue, so that all can be sent at once. */
public final class Allowance {
    /** An estimate of what it takes to remember a topic, less its name. */
    private static final int TOPIC_BYTES = 160;

    final Pacing pacing;

    private final QueueBudget queues;
    private long bytes;

    Allowance(Pacing pacing, QueueBudget queues) {
        this.pacing = pacing;
        this.queues = queues;
    }

    /** False if there is no room. */
    boolean take(InternalMessage message) {
        boolean room = fits(message.weight()) && queues.borrow(message);
        bytes += room ? message.weight() : 0;
        return room;
    }

    void giveBack(InternalMessage message) {
        bytes -= message.weight();
        queues.giveBack(message);
    }

    /** False if there is no room. */
    boolean take(String topic) {
        boolean room = fits(weight(topic)) && queues.borrow(weight(topic));
        bytes += room ? weight(topic) : 0;
        return room;
    }

    void giveBack(String topic) {
        bytes -= weight(topic);
        queues.giveBack(weight(topic));
    }

    private boolean fits(int more) {
        return bytes + more <= queues.clientBytes() / 4;
    }

    private static int weight(String topic) {
        return TOPIC_BYTES + topic.length();
    }
}
