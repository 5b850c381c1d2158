package io.skipcast.node.session;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.storage.TypedJournal;

/** One filter of one session. It is in the index from the start, and takes messages once it is active. */
final class SessionSubscription {
    final Session session;
    SubscribeOptions options;

    // What each delivery needs of the options.
    DeliveryOptions grant;
    boolean noLocal;

    boolean active;
    long key = TypedJournal.NO_KEY;
    /** Its place in the index's list, so that it can be removed without a search. */
    int place;
    /** Whether its group counts it as online. */
    boolean countedOnline;
    /** Whether a message has matched both this and another filter of the session. */
    boolean overlaps;

    SessionSubscription(Session session, SubscribeOptions options) {
        this.session = session;
        this.options = options;
        this.grant = grantOf(options);
        this.noLocal = options.noLocal();
    }

    Filter filter() {
        return options.filter();
    }

    void replaceOptions(SubscribeOptions next) {
        options = next;
        grant = grantOf(next);
        noLocal = next.noLocal();
    }

    private static DeliveryOptions grantOf(SubscribeOptions options) {
        return DeliveryOptions.of(options.qos(), options.retainAsPublished(), options.subscriptionId());
    }
}
