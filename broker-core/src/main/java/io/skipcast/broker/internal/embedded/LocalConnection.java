package io.skipcast.broker.internal.embedded;

import io.skipcast.broker.internal.io.eventloop.Loop;
import io.skipcast.node.client.ClientHandle;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.client.Gateway;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.SubscribeOptions;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One in-process subscription's stay with a node: a clean session with a single filter. It lives on the node's thread. */
final class LocalConnection implements ConnectedClient {
    private final Subscribers.Subscriber subscriber;
    private final Loop loop;
    private @Nullable ClientHandle handle;
    private boolean ended;

    LocalConnection(Subscribers.Subscriber subscriber, Loop loop) {
        this.subscriber = subscriber;
        this.loop = loop;
    }

    void open(Gateway gateway) {
        String clientId = Subscribers.ID_PREFIX + UUID.randomUUID();
        handle = gateway.connect(
                this, new ConnectRequest(clientId, true, "", true, 0, 65_535, null, "", Subscribers.ADDRESS));
    }

    boolean ended() {
        return ended;
    }

    void close() {
        if (!ended && handle != null) {
            ended = true;
            handle.closed(true, false, 0);
        }
    }

    @Override
    public void accepted(boolean sessionPresent, boolean stored) {
        loop.execute(() -> {
            if (!ended && handle != null) {
                handle.subscribe(1, List.of(SubscribeOptions.to(subscriber.filter, 2)));
            }
        });
    }

    @Override
    public void dismiss(DisconnectReason reason) {
        ended = true;
        subscriber.dismissed();
    }

    @Override
    public void subscribed(int packetId, List<Boolean> granted) {
        subscriber.activated();
    }

    @Override
    public void deliver(InternalMessage message, DeliveryOptions delivery) {
        subscriber.deliver(message, delivery);
    }

    @Override
    public void reportWhenDrained() {
        subscriber.whenDrained(
                () -> loop.execute(() -> Objects.requireNonNull(handle).drained()));
    }

    @Override
    public void unsubscribed(int packetId, List<Boolean> existed) {
        throw neverAsked();
    }

    @Override
    public void published(int packetId, PublishOutcome outcome) {
        throw neverAsked();
    }

    @Override
    public void released(int packetId, boolean known) {
        throw neverAsked();
    }

    @Override
    public void deliverStored(InternalMessage message, DeliveryOptions delivery, int packetId, boolean duplicate) {
        throw neverAsked();
    }

    @Override
    public void releaseStored(int packetId) {
        throw neverAsked();
    }

    private static IllegalStateException neverAsked() {
        return new IllegalStateException("an in-process subscriber only subscribes, and its session is not stored");
    }
}
