package io.skipcast.node.session;

import io.skipcast.node.backlog.BacklogSender;
import io.skipcast.node.client.AckKind;
import io.skipcast.node.client.ClientHandle;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.client.ReplayHandle;
import io.skipcast.node.client.ReplayListener;
import io.skipcast.node.client.ReplayRequest;
import io.skipcast.node.history.Outlet;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.pacing.Allowance;
import io.skipcast.node.pacing.Pacing;
import io.skipcast.node.pacing.TopicPacer;
import io.skipcast.node.routing.publish.Pipeline;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import java.util.ArrayDeque;
import java.util.ArrayList;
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

    /** What connections act through. */
    static final class Services {
        final Qos2Receiver publishes;
        final SubscribeHandler subscribing;
        final ReplayHandler replaying;
        final SessionBinder binder;
        final Pipeline pipeline;
        final Pacing pacing;
        final Stats stats;
        final GroupReturns returns;

        /** The weight of the requests that wait behind a SUBSCRIBE, or are one. */
        long waitingBytes;

        Services(
                Qos2Receiver publishes,
                SubscribeHandler subscribing,
                ReplayHandler replaying,
                SessionBinder binder,
                Pipeline pipeline,
                Pacing pacing,
                Stats stats,
                GroupReturns returns) {
            this.publishes = publishes;
            this.subscribing = subscribing;
            this.replaying = replaying;
            this.binder = binder;
            this.pipeline = pipeline;
            this.pacing = pacing;
            this.stats = stats;
            this.returns = returns;
        }
    }

    private record Deferred(int bytes, boolean isSubscribe, Runnable action) {}

    /** The open SUBSCRIBEs and the requests behind them. A connection with neither keeps none of this. */
    private record Waiting(Deque<SubscribeHandler.Request> subscribes, Deque<Deferred> deferred) {}

    final ConnectedClient client;
    final ConnectRequest request;

    @Nullable
    Session session;

    Wills.@Nullable Armed will;

    boolean willAllowed = true;

    /** See {@link Presence}. */
    Wills.@Nullable Armed lastEvent;

    boolean sentAway;

    /** Whether a drain has begun to move it. */
    boolean evacuated;

    private final Services services;
    private @Nullable Waiting waiting;
    private @Nullable Deque<Runnable> awaitingDrain;
    private @Nullable RetainedSender retained;
    private @Nullable Outlet replays;
    private @Nullable Allowance allowance;
    private List<Runnable> heldAnswers = List.of();
    private int holds;
    private boolean resuming;
    private boolean ended;

    SessionConnection(ConnectedClient client, ConnectRequest request, Services services) {
        this.client = client;
        this.request = request;
        this.services = services;
    }

    boolean ended() {
        return ended;
    }

    @Override
    public void publish(InternalMessage message, int packetId) {
        if (waiting == null) {
            publishNow(message, packetId);
        } else {
            inOrder(message.weight(), false, () -> publishNow(message, packetId));
        }
    }

    @Override
    public void reportWhenPublished() {
        inOrder(
                REQUEST_BYTES,
                false,
                () -> services.pipeline.afterPublishedBy(request.clientId(), () -> {
                    if (!ended) {
                        client.allPublished();
                    }
                }));
    }

    @Override
    public void release(int packetId) {
        inOrder(REQUEST_BYTES, false, () -> services.publishes.release(this, session(), packetId));
    }

    @Override
    public void subscribe(int packetId, List<SubscribeOptions> subscriptions) {
        int bytes = 0;
        for (SubscribeOptions options : subscriptions) {
            bytes += REQUEST_BYTES + options.query().length();
        }
        inOrder(bytes, true, () -> {
            services.waitingBytes += REQUEST_BYTES;
            services.subscribing.start(this, packetId, subscriptions, waiting().subscribes, this::resume);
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
    public ReplayHandle replay(ReplayRequest subscription, ReplayListener listener) {
        if (ended) {
            return ReplayHandle.REFUSED;
        }
        if (replays == null) {
            replays = new Outlet(
                    client,
                    request,
                    this::allowance,
                    this::whenDrained,
                    change -> services.replaying.count(request.user(), change));
        }
        return services.replaying.open(session(), replays, subscription, listener);
    }

    @Override
    public void storedAcknowledged(AckKind kind, int packetId) {
        BacklogSender sender = ended ? null : session().sender();
        if (sender != null && !sender.acknowledged(kind, packetId)) {
            services.binder.dismiss(this, DisconnectReason.PROTOCOL_ERROR);
        }
    }

    @Override
    public void storedPubacks(int firstPacketId, int count) {
        BacklogSender sender = ended ? null : session().sender();
        if (sender != null && !sender.pubacks(firstPacketId, count)) {
            services.binder.dismiss(this, DisconnectReason.PROTOCOL_ERROR);
        }
    }

    @Override
    public void drained() {
        if (!ended && awaitingDrain != null) {
            awaitingDrain.removeFirst().run();
        }
    }

    @Override
    public void returnShared(InternalMessage message, DeliveryOptions options) {
        services.returns.giveBack(message, options);
    }

    @Override
    public void returnStored(InternalMessage message, DeliveryOptions options, int packetId) {
        services.returns.giveBackStored(
                message, options, this::ended, () -> storedAcknowledged(AckKind.SKIPPED, packetId));
    }

    @Override
    public void allowWill(boolean allowed, Runnable stored) {
        if (!ended) {
            services.binder.allowWill(this, allowed, stored);
        }
    }

    @Override
    public void closed(boolean graceful, boolean publishWill, long expirySeconds) {
        // What the client published before it left still goes out, without waiting for its subscriptions.
        List<Deferred> left = ended || waiting == null ? List.of() : List.copyOf(waiting.deferred);
        dropWaiting();
        left.stream().filter(request -> !request.isSubscribe).forEach(request -> request.action.run());
        services.binder.detach(this, publishWill, expirySeconds, graceful ? "normal" : "tcp_closed");
    }

    /** Calls back once all that the client has been sent so far has gone to its socket. */
    void whenDrained(Runnable drained) {
        if (awaitingDrain == null) {
            awaitingDrain = new ArrayDeque<>(2);
        }
        awaitingDrain.add(drained);
        client.reportWhenDrained();
    }

    /** Made when it is first needed, which for most connections is never. */
    RetainedSender retained() {
        if (retained == null) {
            retained = services.subscribing.retainedSenderFor(this);
        }
        return retained;
    }

    /** Made when it is first needed. That takes the session out of its audiences, which would go round the pacer. */
    TopicPacer pacer() {
        Session paced = session();
        if (paced.pacer == null) {
            paced.pacer = new TopicPacer(allowance());
            paced.subscriptions.values().forEach(subscription -> subscription.cohort.reconsider(subscription));
        }
        return paced.pacer;
    }

    /** For a message that is not in the session's backlog. One that the client may not read must not use up its allowance. */
    void deliverPaced(InternalMessage message, DeliveryOptions options) {
        if (client.mayReceive(message.topic())) {
            pacer().offer(new PacedMessage(client, message, options));
        } else {
            services.stats.add(Drop.NOT_AUTHORIZED, 1);
        }
    }

    /** Goes on with the retained messages that an earlier connection of the session was being sent. */
    void resumeRetained() {
        for (SessionSubscription subscription : session().subscriptions.values()) {
            String after = subscription.span == null ? null : subscription.span.retainedAfter();
            if (after != null) {
                retained().sendAfter(subscription, after);
            }
        }
    }

    void published(int packetId, PublishOutcome outcome) {
        if (holds > 0) {
            heldAnswers.add(() -> published(packetId, outcome));
        } else if (!ended) {
            client.published(packetId, outcome);
        }
    }

    /** Keeps the answers to publishes back, in their order, until the result is run. */
    Runnable holdAnswers() {
        if (holds++ == 0) {
            heldAnswers = new ArrayList<>();
        }
        return () -> {
            if (--holds == 0) {
                heldAnswers.forEach(Runnable::run);
                heldAnswers = List.of();
            }
        };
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
        if (retained != null) {
            retained.close();
        }
        if (replays != null) {
            replays.close();
        }
        if (session != null && session.connection == this && session.pacer != null) {
            session.pacer.close();
            session.pacer = null;
        }
    }

    private Allowance allowance() {
        if (allowance == null) {
            allowance = services.pacing.newAllowance();
        }
        return allowance;
    }

    private Waiting waiting() {
        if (waiting == null) {
            waiting = new Waiting(new ArrayDeque<>(1), new ArrayDeque<>(1));
        }
        return waiting;
    }

    private void dropWaiting() {
        Waiting dropped = waiting;
        if (dropped != null) {
            dropped.deferred.forEach(request -> services.waitingBytes -= request.bytes);
            dropped.deferred.clear();
            services.waitingBytes -= (long) REQUEST_BYTES * dropped.subscribes.size();
            dropped.subscribes.forEach(services.subscribing::abandon);
            dropped.subscribes.clear();
        }
    }

    private void publishNow(InternalMessage message, int packetId) {
        if (!ended) {
            services.publishes.publish(this, session(), message, packetId);
        }
    }

    private void inOrder(int bytes, boolean isSubscribe, Runnable action) {
        if (!ended) {
            waiting().deferred.add(new Deferred(bytes, isSubscribe, action));
            services.waitingBytes += bytes;
            resume();
        }
    }

    private void resume() {
        if (resuming || waiting == null) {
            return;
        }
        Deque<SubscribeHandler.Request> subscribes = waiting.subscribes;
        Deque<Deferred> deferred = waiting.deferred;
        resuming = true;
        while (true) {
            if (!subscribes.isEmpty() && subscribes.getFirst().ready()) {
                services.waitingBytes -= REQUEST_BYTES;
                services.subscribing.complete(subscribes.removeFirst(), this);
            } else if (!deferred.isEmpty() && (subscribes.isEmpty() || deferred.getFirst().isSubscribe)) {
                Deferred next = deferred.removeFirst();
                services.waitingBytes -= next.bytes;
                next.action.run();
            } else {
                resuming = false;
                waiting = subscribes.isEmpty() ? null : waiting;
                return;
            }
        }
    }

    Session session() {
        return Objects.requireNonNull(session, "the client has not been accepted");
    }
}
