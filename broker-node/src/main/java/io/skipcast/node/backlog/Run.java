package io.skipcast.node.backlog;

import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.storage.log.LogRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Messages that were just stored, one after another, for the same sessions. Those sessions share it, and each takes it in one
 * step. It does not change once it has been offered.
 */
final class Run {
    private static final int HOLDER_BYTES = 32;

    private final List<InternalMessage> messages = new ArrayList<>(1);
    /** Whether its messages are {@link RuledMessages}. */
    private final boolean ruled;

    private long[] sequences = new long[1];
    private int[] weights = new int[1];
    private long bytes;
    private int highestQos;
    private long firstExpiryMillis = Long.MAX_VALUE;
    private boolean oneTopic = true;
    private int holders;

    Run(boolean ruled) {
        this.ruled = ruled;
    }

    Run add(long sequence, InternalMessage message) {
        int index = messages.size();
        if (index == sequences.length) {
            sequences = Arrays.copyOf(sequences, 4 * index);
            weights = Arrays.copyOf(weights, 4 * index);
        }
        messages.add(message);
        sequences[index] = sequence;
        weights[index] = message.weight();
        bytes += weights[index];
        highestQos = Math.max(highestQos, message.qos());
        oneTopic &= message.topic().equals(messages.get(0).topic());
        if (message.expiresAtMillis() != InternalMessage.NEVER_EXPIRES) {
            firstExpiryMillis = Math.min(firstExpiryMillis, message.expiresAtMillis());
        }
        return this;
    }

    int size() {
        return messages.size();
    }

    long bytes() {
        return bytes;
    }

    long sequence(int index) {
        return sequences[index];
    }

    int weight(int index) {
        return weights[index];
    }

    List<InternalMessage> messages() {
        return messages;
    }

    BacklogPage.Item item(int index, DeliveryOptions options) {
        return new BacklogPage.Item(sequences[index], LogRecord.LOCAL, messages.get(index), options, ruled);
    }

    boolean isRuled() {
        return ruled;
    }

    boolean isAllAtQos1(DeliveryOptions options) {
        return Math.min(options.maxQos(), highestQos) == 1;
    }

    /** {@link Long#MAX_VALUE} if none of its messages expires. */
    long firstExpiryMillis() {
        return firstExpiryMillis;
    }

    boolean isReadable(int from, int to, ConnectedClient client) {
        for (int i = from; i < (oneTopic ? from + 1 : to); i++) {
            if (!client.mayReceive(messages.get(i).topic())) {
                return false;
            }
        }
        return true;
    }

    /** Counts a session for which it waits. Its messages are charged once, for the first. False if there is no room. */
    boolean hold(QueueBudget budget) {
        if (!budget.borrow(HOLDER_BYTES)) {
            return false;
        }
        if (holders++ == 0) {
            messages.forEach(budget::take);
        }
        return true;
    }

    void letGo(QueueBudget budget) {
        budget.giveBack(HOLDER_BYTES);
        if (--holders == 0) {
            messages.forEach(budget::giveBack);
        }
    }
}
