package io.skipcast.node.client;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Start;
import java.util.List;

/**
 * A subscription with a cursor. Its filters share that cursor, and a message that matches several comes once.
 *
 * @param delivery comes with each of its messages, as this very instance
 * @param query its options as the client wrote them, once they have been checked. The node applies {@code where} and {@code max-rate}.
 */
public record ReplayRequest(
        List<String> filters, Start from, DeliveryOptions delivery, boolean noLocal, String query) {}
