package io.skipcast.broker.internal.embedded;

import io.skipcast.broker.internal.loop.Loop;
import io.skipcast.broker.internal.message.Envelope;
import io.skipcast.broker.internal.message.Grant;
import io.skipcast.broker.internal.message.Outcome;
import io.skipcast.broker.internal.session.Client;
import io.skipcast.broker.internal.session.ClientHandle;
import io.skipcast.broker.internal.session.Dismissal;
import io.skipcast.broker.internal.session.Gateway;
import io.skipcast.broker.internal.session.Login;
import io.skipcast.broker.internal.session.Subscribe;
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
        handle = gateway.connect(this, new Login(clientId, true, "", true, 0, 65_535, null, "", Subscribers.ADDRESS));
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
                handle.subscribe(1, List.of(Subscribe.to(subscriber.filter, 2)));
            }
        });
    }

    @Override
    public void dismiss(Dismissal reason) {
        ended = true;
        subscriber.dismissed();
    }

    @Override
    public void subscribed(int packetId, List<Boolean> granted) {
        subscriber.activated();
    }

    @Override
    public void deliver(Envelope message, Grant grant) {
        subscriber.deliver(message, grant);
    }

    @Override
    public void unsubscribed(int packetId, List<Boolean> existed) {
        throw neverAsked();
    }

    @Override
    public void published(int packetId, Outcome outcome) {
        throw neverAsked();
    }

    @Override
    public void released(int packetId, boolean known) {
        throw neverAsked();
    }

    @Override
    public void deliverStored(Envelope message, Grant grant, int packetId, boolean duplicate) {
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
