package io.skipcast.broker.internal.transport;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.session.Audience;
import io.skipcast.node.session.Client;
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
    private record Slice(ConnectionLoop loop, OutboundPublishHandler[] clients, DeliveryOptions[] grants)
            implements Audience {
        @Override
        public void deliver(InternalMessage message) {
            loop.fromCore().add((slice, sent, unused, none) -> slice.deliverOnLoop(sent), this, message, message, 0);
            loop.fromCore().charge(message.weight() + (long) DELIVERY_BYTES * clients.length);
        }

        private void deliverOnLoop(InternalMessage message) {
            for (int i = 0; i < clients.length; i++) {
                clients[i].deliver(message, grants[i]);
            }
        }
    }

    static Audience of(Client[] clients, DeliveryOptions[] grants) {
        List<Audience> parts = new ArrayList<>();
        Map<ConnectionLoop, IntStream.Builder> byLoop = new LinkedHashMap<>();
        for (int i = 0; i < clients.length; i++) {
            Client client = clients[i];
            DeliveryOptions grant = grants[i];
            if (client instanceof NodeHandoff link && clients.length > 1) {
                byLoop.computeIfAbsent(link.loop(), loop -> IntStream.builder()).add(i);
            } else {
                parts.add(message -> client.deliver(message, grant));
            }
        }
        byLoop.forEach((loop, members) -> parts.add(slice(loop, members.build().toArray(), clients, grants)));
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

    private static Slice slice(ConnectionLoop loop, int[] members, Client[] clients, DeliveryOptions[] grants) {
        Slice slice = new Slice(loop, new OutboundPublishHandler[members.length], new DeliveryOptions[members.length]);
        for (int i = 0; i < members.length; i++) {
            slice.clients[i] = ((NodeHandoff) clients[members[i]]).deliveries();
            slice.grants[i] = grants[members[i]];
        }
        return slice;
    }
}
