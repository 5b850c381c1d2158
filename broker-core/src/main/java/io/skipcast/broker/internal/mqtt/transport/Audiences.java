package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.node.client.Audience;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Splits a set of subscribers by event loop, so that a message crosses to each loop once. */
final class Audiences {
    /** The weight of one delivery's work, so that a wide audience fills a hand-off as large messages do. */
    private static final int DELIVERY_BYTES = 2;

    private Audiences() {}

    /** One loop's part of an audience. */
    private record Slice(ConnectionLoop loop, OutboundPublishHandler[] clients, DeliveryOptions[] deliveryOptions)
            implements Audience {
        @Override
        public void deliver(InternalMessage message) {
            loop.fromNode().add((slice, sent, unused, none) -> slice.deliverOnLoop(sent), this, message, message, 0);
            loop.fromNode().charge(message.weight() + (long) DELIVERY_BYTES * clients.length);
        }

        private void deliverOnLoop(InternalMessage message) {
            for (int i = 0; i < clients.length; i++) {
                clients[i].deliver(message, deliveryOptions[i]);
            }
        }
    }

    static Audience of(ConnectedClient[] clients, DeliveryOptions[] deliveryOptions) {
        List<Audience> parts = new ArrayList<>();
        Map<ConnectionLoop, IntStream.Builder> byLoop = new LinkedHashMap<>();
        for (int i = 0; i < clients.length; i++) {
            ConnectedClient client = clients[i];
            DeliveryOptions delivery = deliveryOptions[i];
            if (client instanceof NodeHandoff link && clients.length > 1) {
                byLoop.computeIfAbsent(link.loop(), loop -> IntStream.builder()).add(i);
            } else {
                parts.add(message -> client.deliver(message, delivery));
            }
        }
        byLoop.forEach((loop, members) -> parts.add(slice(loop, members.build().toArray(), clients, deliveryOptions)));
        if (parts.size() == 1) {
            return parts.get(0);
        }
        Audience[] all = parts.toArray(Audience[]::new);
        return message -> {
            for (Audience part : all) {
                part.deliver(message);
            }
        };
    }

    private static Slice slice(
            ConnectionLoop loop, int[] members, ConnectedClient[] clients, DeliveryOptions[] deliveryOptions) {
        Slice slice = new Slice(loop, new OutboundPublishHandler[members.length], new DeliveryOptions[members.length]);
        for (int i = 0; i < members.length; i++) {
            slice.clients[i] = ((NodeHandoff) clients[members[i]]).deliveries();
            slice.deliveryOptions[i] = deliveryOptions[members[i]];
        }
        return slice;
    }
}
