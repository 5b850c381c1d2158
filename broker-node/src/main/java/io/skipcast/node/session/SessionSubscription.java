package io.skipcast.node.session;

import io.skipcast.node.backlog.FeedSpan;
import io.skipcast.node.client.Audience;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.Roster;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.options.Narrowing;
import org.jspecify.annotations.Nullable;

/** One filter of one session. It is in the index from the start, and takes messages once it is active. */
final class SessionSubscription extends Roster.Entry {
    /** How its cohort holds it. */
    enum Listing {
        NONE,
        /** Each message visits it. */
        LISTED,
        /** Its session is away and reads the log later, so it is only counted. */
        ABSENT
    }

    final Session session;
    final FilterSubscribers subscribers;
    /** Those of {@link #subscribers} that have its {@code where} and {@code max-rate}. */
    FilterSubscribers cohort;

    SubscribeOptions options;
    Narrowing narrowing;
    // What each delivery needs of the options.
    DeliveryOptions delivery;
    boolean noLocal;

    boolean active;
    boolean removed;

    @Nullable
    FeedSpan span;

    Listing listing = Listing.NONE;

    /** Set while it is listed in a cohort that has an audience. */
    Audience.@Nullable Seat seat;

    /** Whether its group counts it as online. */
    boolean countedOnline;

    /** Whether a message has matched both this and another filter of the session. */
    boolean overlaps;

    SessionSubscription(Session session, FilterSubscribers subscribers, SubscribeOptions options, Narrowing narrowing) {
        this.session = session;
        this.subscribers = subscribers;
        cohort = subscribers;
        this.options = options;
        this.narrowing = narrowing;
        delivery = DeliveryOptions.of(options).pacedAt(narrowing.intervalMillis());
        noLocal = options.noLocal();
    }

    Filter filter() {
        return options.filter();
    }

    void replaceOptions(SubscribeOptions next, Narrowing nextNarrowing) {
        options = next;
        narrowing = nextNarrowing;
        delivery = DeliveryOptions.of(next).pacedAt(narrowing.intervalMillis());
        noLocal = next.noLocal();
    }
}
