package io.skipcast.node.routing.publish;

import java.util.HashMap;
import java.util.Map;

/**
 * Has a topic's retained messages routed and sent in the order in which they are stored, whoever published them. Otherwise a
 * subscriber's last live value could differ from the retained one.
 */
final class RetainedOrder {
    private final Map<String, PendingPublish> lastUnsent = new HashMap<>();

    void admitted(PendingPublish pending) {
        PendingPublish earlier = lastUnsent.put(pending.message.topic(), pending);
        if (earlier != null && earlier.publisher != pending.publisher) {
            earlier.nextRetained = pending;
            pending.behindRetained = true;
        }
    }

    void sent(PendingPublish pending) {
        lastUnsent.remove(pending.message.topic(), pending);
        PendingPublish later = pending.nextRetained;
        if (later != null) {
            pending.nextRetained = null;
            later.behindRetained = false;
            later.publisher.wake();
        }
    }
}
