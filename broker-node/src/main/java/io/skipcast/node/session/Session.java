package io.skipcast.node.session;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.queue.Backlog;
import io.skipcast.node.storage.TypedJournal;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the broker knows of one client id. It is stored if it has a queue, and otherwise ends with its connection. */
final class Session {
    /** Where a session is in a handover. */
    enum Custody {
        HERE,
        /** On its way here: it only collects messages. */
        ARRIVING,
        /** Promised to another broker: it takes messages, and does not expire. */
        LEAVING,
        /** Copied to another broker: it takes only the messages that the copy gets too. */
        EXPORTED
    }

    final String clientId;
    final String user;
    final Map<Filter, SessionSubscription> subscriptions = new LinkedHashMap<>(2);
    long key = TypedJournal.NO_KEY;
    /** Grows with each connection, so that of two copies the later is known. */
    long epoch;

    long expirySeconds;
    long offlineSinceMillis;
    Custody custody = Custody.HERE;

    @Nullable
    SessionConnection attachment;
    /** Set from CONNACK until the connection ends. */
    @Nullable
    Client client;

    @Nullable
    StoredQueue queue;

    @Nullable
    Backlog<Arrival> arrivals;

    @Nullable
    Map<Integer, Qos2Receiver.Unreleased> unreleased;
    /** What an adopted session has seen, until it has caught up with this broker. */
    @Nullable
    SeenSequences progress;

    TopicCounts.@Nullable Entry counted;

    /** Scratch space for merging the subscriptions that match one message. */
    @Nullable
    DeliveryOptions merged;

    /** A message for an arriving session, which its old owner may have too. */
    static final class Arrival extends Backlog.Item {
        final MessageId id;

        Arrival(RoutedMessage parcel, DeliveryOptions grant) {
            super(parcel.message(), grant);
            id = new MessageId(parcel.origin(), parcel.sequence());
        }
    }

    Session(String clientId, String user) {
        this.clientId = clientId;
        this.user = user;
    }

    boolean stored() {
        return queue != null;
    }
}
