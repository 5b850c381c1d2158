package io.skipcast.node.session;

import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.SubscribeOptions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One connection's hold on its session. While a SUBSCRIBE is open, the client's later requests wait behind it, so that
 * they take effect in the order that they were sent.
 */
final class SessionConnection implements ClientHandle {
    private static final int REQUEST_BYTES = 256;

    /** What attachments act through. */
    static final class Services {
        final Qos2Receiver publishes;
        final SubscribeHandler subscribing;
        final SessionBinder presence;
        /** The weight of the requests that wait behind a SUBSCRIBE, or are one. */
        long waitingBytes;

        Services(Qos2Receiver publishes, SubscribeHandler subscribing, SessionBinder presence) {
            this.publishes = publishes;
            this.subscribing = subscribing;
            this.presence = presence;
        }
    }

    private record Deferred(int bytes, boolean isSubscribe, Runnable action) {}

    final Client client;
    final ConnectRequest login;

    @Nullable
    Session session;

    Wills.@Nullable Armed will;

    /** Whether a drain has begun to move it. */
    boolean evacuated;

    private final Services services;
    private final Deque<SubscribeHandler.Request> subscribes = new ArrayDeque<>(0);
    private final Deque<Deferred> deferred = new ArrayDeque<>(0);
    private boolean resuming;
    private boolean ended;

    SessionConnection(Client client, ConnectRequest login, Services services) {
        this.client = client;
        this.login = login;
        this.services = services;
    }

    boolean ended() {
        return ended;
    }

    @Override
    public void publish(InternalMessage message, int packetId) {
        if (subscribes.isEmpty() && deferred.isEmpty()) {
            publishNow(message, packetId);
        } else {
            inOrder(message.weight(), false, () -> publishNow(message, packetId));
        }
    }

    @Override
    public void release(int packetId) {
        inOrder(REQUEST_BYTES, false, () -> services.publishes.release(this, session(), packetId));
    }

    @Override
    public void subscribe(int packetId, List<SubscribeOptions> subscriptions) {
        inOrder(REQUEST_BYTES * subscriptions.size(), true, () -> {
            services.waitingBytes += REQUEST_BYTES;
            services.subscribing.start(session(), packetId, subscriptions, subscribes, this::resume);
        });
    }

    @Override
    public void unsubscribe(int packetId, List<Filter> filters) {
        inOrder(
                REQUEST_BYTES * filters.size(),
                false,
                () -> services.subscribing.unsubscribe(session(), filters, existed -> {
                    if (!ended) {
                        client.unsubscribed(packetId, existed);
                    }
                }));
    }

    @Override
    public void storedCompleted(int packetId) {
        StoredQueue queue = ended ? null : session().queue;
        if (queue != null) {
            queue.completed(packetId);
        }
    }

    @Override
    public void storedReceived(int packetId) {
        StoredQueue queue = ended ? null : session().queue;
        if (queue != null) {
            queue.received(packetId);
        }
    }

    @Override
    public void closed(boolean publishWill, long expirySeconds) {
        // What the client published before it left still goes out, without waiting for its subscriptions.
        List<Deferred> left = ended ? List.of() : List.copyOf(deferred);
        dropWaiting();
        left.stream().filter(request -> !request.isSubscribe).forEach(request -> request.action.run());
        services.presence.detach(this, publishWill, expirySeconds);
    }

    void published(int packetId, PublishOutcome outcome) {
        if (!ended) {
            client.published(packetId, outcome);
        }
    }

    void released(int packetId, boolean known) {
        if (!ended) {
            client.released(packetId, known);
        }
    }

    /** From here on the connection is ignored. */
    void end() {
        ended = true;
        dropWaiting();
    }

    private void dropWaiting() {
        deferred.forEach(request -> services.waitingBytes -= request.bytes);
        deferred.clear();
        services.waitingBytes -= (long) REQUEST_BYTES * subscribes.size();
        subscribes.forEach(services.subscribing::abandon);
        subscribes.clear();
    }

    private void publishNow(InternalMessage message, int packetId) {
        if (!ended) {
            services.publishes.publish(this, session(), message, packetId);
        }
    }

    private void inOrder(int bytes, boolean isSubscribe, Runnable action) {
        if (!ended) {
            deferred.add(new Deferred(bytes, isSubscribe, action));
            services.waitingBytes += bytes;
            resume();
        }
    }

    private void resume() {
        if (resuming) {
            return;
        }
        resuming = true;
        while (true) {
            if (!subscribes.isEmpty() && subscribes.getFirst().ready()) {
                services.waitingBytes -= REQUEST_BYTES;
                services.subscribing.complete(subscribes.removeFirst(), client);
            } else if (!deferred.isEmpty() && (subscribes.isEmpty() || deferred.getFirst().isSubscribe)) {
                Deferred next = deferred.removeFirst();
                services.waitingBytes -= next.bytes;
                next.action.run();
            } else {
                resuming = false;
                return;
            }
        }
    }

    private Session session() {
        return Objects.requireNonNull(session, "the client has not been accepted");
    }
}
