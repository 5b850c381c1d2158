package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlog;
import io.skipcast.node.backlog.BacklogSender;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.client.ConnectionQueue;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.pacing.TopicPacer;
import io.skipcast.node.rpc.ViewScope;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the broker knows of one client id. It is stored if it has a backlog, and otherwise ends with its connection. */
final class Session {
    final String clientId;
    final String user;
    final SessionSubscriptions subscriptions = new SessionSubscriptions();
    final @Nullable Backlog backlog;

    @Nullable
    SessionConnection connection;

    /** Set from CONNACK until the connection ends. */
    @Nullable
    ConnectedClient client;

    /** Set from the connection's first message with {@code max-rate} on. Its other messages must not overtake one that is held. */
    @Nullable
    TopicPacer pacer;

    /** The view in which another broker asked for it. It does not expire while that view lasts. */
    @Nullable
    ViewScope promisedIn;

    @Nullable
    Map<Integer, Qos2Receiver.Unreleased> unreleased;

    /** How many refused QoS 2 packet ids the disk may still hold as in use. */
    int unstoredRefusals;

    TopicCounts.@Nullable Entry counted;

    /** Scratch space for merging the subscriptions that match one message. */
    @Nullable
    DeliveryOptions merged;

    private final long cleanEpoch;

    Session(String clientId, String user, long epoch) {
        this.clientId = clientId;
        this.user = user;
        cleanEpoch = epoch;
        backlog = null;
    }

    Session(Backlog backlog) {
        clientId = backlog.session().clientId();
        user = backlog.session().user();
        cleanEpoch = backlog.session().cleanEpoch();
        this.backlog = backlog;
    }

    boolean stored() {
        return backlog != null;
    }

    Backlog backlog() {
        return Objects.requireNonNull(backlog, "the session is not stored");
    }

    /** Set while a stored session's client is connected. */
    @Nullable
    BacklogSender sender() {
        return backlog == null ? null : backlog.sender();
    }

    /** Gives the connected client a message that is not in its backlog. */
    void deliver(InternalMessage message, DeliveryOptions options) {
        if (pacer == null && options.intervalMillis() == 0) {
            Objects.requireNonNull(client).deliver(message, options);
        } else {
            Objects.requireNonNull(connection).deliverPaced(message, options);
        }
    }

    ConnectionQueue connectionQueue() {
        return client == null ? ConnectionQueue.EMPTY : client.queue();
    }

    /** How many messages its connection's pacer has been offered. */
    long pacedOffers() {
        return pacer == null ? 0 : pacer.offers();
    }

    boolean isArriving() {
        return backlog != null && backlog.session().state() == Backlog.State.ARRIVING;
    }

    boolean isLeaving() {
        return promisedIn != null && !promisedIn.ended();
    }

    SessionVersion version() {
        return backlog == null
                ? new SessionVersion(cleanEpoch, cleanEpoch, user, false)
                : SessionVersion.of(backlog.session());
    }
}
