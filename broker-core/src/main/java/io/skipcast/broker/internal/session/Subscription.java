package io.skipcast.broker.internal.session;

import io.skipcast.broker.internal.message.Filter;
import io.skipcast.broker.internal.message.Grant;
import io.skipcast.broker.internal.store.Ledger;

/** One filter of one session. It is in the index from the start, and takes messages once it is active. */
final class Subscription {
    final Session session;
    Subscribe options;

    // What each delivery needs of the options.
    Grant grant;
    boolean noLocal;

    boolean active;
    long key = Ledger.NO_KEY;
    /** Its place in the index's list, so that it can be removed without a search. */
    int place;
    /** Whether its group counts it as online. */
    boolean countedOnline;
    /** Whether a message has matched both this and another filter of the session. */
    boolean overlaps;

    Subscription(Session session, Subscribe options) {
        this.session = session;
        this.options = options;
        this.grant = grantOf(options);
        this.noLocal = options.noLocal();
    }

    Filter filter() {
        return options.filter();
    }

    void replaceOptions(Subscribe next) {
        options = next;
        grant = grantOf(next);
        noLocal = next.noLocal();
    }

    private static Grant grantOf(Subscribe options) {
        return Grant.of(options.qos(), options.retainAsPublished(), options.subscriptionId());
    }
}
