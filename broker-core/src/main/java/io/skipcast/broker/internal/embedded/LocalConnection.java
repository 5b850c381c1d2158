package io.skipcast.broker.internal.embedded;

import io.skipcast.broker.internal.loop.Loop;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.session.Client;
import io.skipcast.node.session.ClientHandle;
import io.skipcast.node.session.Gateway;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One in-process subscription's stay with a node: a clean session with a single filter. It lives on the core thread. */
final class LocalConnection implements Client {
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
            handle.closed(false, 0);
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
    public void deliver(InternalMessage message, DeliveryOptions grant) {
        subscriber.deliver(message, grant);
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
    public void deliverStored(InternalMessage message, DeliveryOptions grant, int packetId, boolean duplicate) {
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
