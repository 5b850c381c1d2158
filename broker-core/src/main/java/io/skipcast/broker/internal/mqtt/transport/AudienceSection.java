package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.node.client.Audience;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import java.util.ArrayList;
import java.util.List;

/** One event loop's members of an audience. The node's calls cross to that loop, which alone touches the lists. */
final class AudienceSection implements Audience.Section {
    private final ConnectionLoop loop;
    private final List<OutboundPublishHandler> clients = new ArrayList<>(2);
    private final List<DeliveryOptions> options = new ArrayList<>(2);
    /** As the node's thread knows it. */
    private int size;

    AudienceSection(ConnectionLoop loop) {
        this.loop = loop;
    }

    @Override
    public void add(ConnectedClient client, DeliveryOptions delivery) {
        size++;
        OutboundPublishHandler deliveries = ((NodeHandoff) client).deliveries();
        loop.fromNode().add((section, to, how, none) -> section.addOnLoop(to, how), this, deliveries, delivery, 0);
    }

    @Override
    public void remove(int place) {
        size--;
        loop.fromNode().add(AudienceSection::removeOnLoop, this, place);
    }

    @Override
    public void deliver(InternalMessage message) {
        loop.fromNode().add((section, sent, unused, none) -> section.deliverOnLoop(sent), this, message, message, 0);
        loop.fromNode().charge(message.weight() + (long) ConnectionLoop.DELIVERY_BYTES * size);
    }

    private void addOnLoop(OutboundPublishHandler client, DeliveryOptions delivery) {
        clients.add(client);
        options.add(delivery);
    }

    private void removeOnLoop(int place) {
        int last = clients.size() - 1;
        clients.set(place, clients.get(last));
        options.set(place, options.get(last));
        clients.remove(last);
        options.remove(last);
    }

    private void deliverOnLoop(InternalMessage message) {
        for (int i = 0; i < clients.size(); i++) {
            clients.get(i).deliver(message, options.get(i));
        }
    }
}
