package io.skipcast.node.session;

import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.pacing.TopicPacer;

/** A message that goes through its connection's pacer, and is in no backlog.  */
record PacedMessage(ConnectedClient client, InternalMessage message, DeliveryOptions options)
        implements TopicPacer.Delivery {
    @Override
    public int intervalMillis() {
        return options.intervalMillis();
    }

    @Override
    public void send() {
        client.deliver(message, options);
    }
}
