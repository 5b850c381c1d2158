package io.skipcast.node.session;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.pacing.TopicPacer;

/** A message that goes through its connection's pacer, and is in no backlog. One that is held ends with its subscription. */
record PacedMessage(
        SubscriptionIndex index, SessionConnection connection, InternalMessage message, DeliveryOptions options)
        implements TopicPacer.Delivery {
    @Override
    public int intervalMillis() {
        return options.intervalMillis();
    }

    @Override
    public void send() {
        if (intervalMillis() == 0 || index.isSubscribed(connection.session(), message.topic())) {
            connection.client.deliver(message, options);
        }
    }
}
