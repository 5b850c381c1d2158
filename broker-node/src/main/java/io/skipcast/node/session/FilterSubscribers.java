package io.skipcast.node.session;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.Roster;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.options.Narrowing;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The subscriptions to one filter on this broker. It lists those with no options itself. The others form a <em>cohort</em> for
 * each text of options, which is another of these, with its own audience and its own feed.
 */
final class FilterSubscribers {
    /** Below this, handing a message to each connection is no slower than keeping an audience. */
    private static final int SMALLEST_AUDIENCE = 4;

    final Filter filter;
    final String feedName;
    final Narrowing narrowing;
    /** The user against whom the filter's own memory counts. */
    String firstUser = "";

    /** The subscriptions of connected clients, and all those of a shared subscription. */
    final Roster<SessionSubscription> all = new Roster<>();

    /** Its subscriptions, with those of its cohorts. */
    int size;

    /** How many of those are absent. */
    int allAbsent;

    int stored;
    int absent;
    int absentAtQos0;
    int online;
    private @Nullable Map<String, FilterSubscribers> cohorts;
    private int turn;

    /** Set from when there are enough of them until there are none. */
    @Nullable
    CohortAudience audience;

    /** Set if there is just one, as on a per-user topic. Those overflow the processor's cache, so references are slow. */
    @Nullable
    SessionSubscription sole;

    FilterSubscribers(Filter filter) {
        this(filter, filter.pattern(), Narrowing.NONE);
    }

    private FilterSubscribers(Filter filter, String feedName, Narrowing narrowing) {
        this.filter = filter;
        this.feedName = feedName;
        this.narrowing = narrowing;
    }

    boolean hasCohorts() {
        return cohorts != null;
    }

    Collection<FilterSubscribers> cohorts() {
        return cohorts == null ? List.of() : cohorts.values();
    }

    /** How many subscriptions a message may visit, with those of its cohorts. */
    int listed() {
        int count = all.size();
        for (FilterSubscribers cohort : cohorts()) {
            count += cohort.all.size();
        }
        return count;
    }

    /** Puts a subscription into the cohort that its options call for. */
    void join(SessionSubscription subscription) {
        SubscribeOptions options = subscription.options;
        FilterSubscribers cohort = this;
        if (!options.query().isEmpty() && !filter.shared()) {
            cohorts = cohorts == null ? new LinkedHashMap<>(2) : cohorts;
            cohort = cohorts.computeIfAbsent(
                    options.feedName(), name -> new FilterSubscribers(filter, name, subscription.narrowing));
            cohort.size++;
        }
        subscription.cohort = cohort;
        cohort.stored += subscription.session.stored() ? 1 : 0;
        cohort.list(subscription);
    }

    void leave(SessionSubscription subscription) {
        FilterSubscribers cohort = subscription.cohort;
        cohort.unlist(subscription);
        cohort.stored -= subscription.session.stored() ? 1 : 0;
        if (cohorts != null && cohort != this && --cohort.size == 0) {
            cohorts.remove(cohort.feedName);
            cohorts = cohorts.isEmpty() ? null : cohorts;
        }
    }

    /** Holds a subscription as its session's state calls for. */
    void list(SessionSubscription subscription) {
        unlist(subscription);
        if (filter.shared() || subscription.session.client != null) {
            subscription.listing = SessionSubscription.Listing.LISTED;
            all.add(subscription);
            seat(subscription);
        } else if (!subscription.session.isArriving()) {
            subscription.listing = SessionSubscription.Listing.ABSENT;
            countAbsent(subscription, 1);
        }
    }

    private void unlist(SessionSubscription subscription) {
        if (subscription.listing == SessionSubscription.Listing.ABSENT) {
            countAbsent(subscription, -1);
        } else if (subscription.listing == SessionSubscription.Listing.LISTED) {
            all.remove(subscription);
            unseat(subscription);
        }
        subscription.listing = SessionSubscription.Listing.NONE;
    }

    /** Keeps a session's subscription, if it has one here, out of the audience. */
    void singleOut(Session session) {
        SessionSubscription subscription = session.subscriptions.get(filter);
        if (subscription != null && !subscription.overlaps) {
            subscription.overlaps = true;
            subscription.cohort.reconsider(subscription);
        }
    }

    /** Call when something has changed that may keep a subscription out of the audience. */
    void reconsider(SessionSubscription subscription) {
        if (audience != null) {
            audience.reconsider(subscription);
        }
    }

    /** The next of the group's {@code readers}: one that is online if there is any, else one that can queue the message. */
    @Nullable
    SessionSubscription nextMember(Predicate<Session> readers) {
        SessionSubscription offline = null;
        for (int tries = all.size(); tries > 0; tries--) {
            turn = (turn + 1) % all.size();
            SessionSubscription member = all.get(turn);
            boolean away = member.session.client == null;
            if (isSettled(member) && !(away && offline != null) && readers.test(member.session)) {
                if (!away || online == 0) {
                    return member;
                }
                offline = member;
            }
        }
        return offline;
    }

    /** Whether the group has members, and none is on its way in. */
    boolean isSettled() {
        return all.size() > 0 && IntStream.range(0, all.size()).allMatch(place -> isSettled(all.get(place)));
    }

    private static boolean isSettled(SessionSubscription member) {
        return member.active && !member.session.isArriving();
    }

    private void countAbsent(SessionSubscription subscription, int change) {
        absent += change;
        subscription.subscribers.allAbsent += change;
        absentAtQos0 += subscription.options.qos() == 0 ? change : 0;
    }

    private void seat(SessionSubscription added) {
        if (audience != null) {
            audience.add(added);
        } else if (all.size() == SMALLEST_AUDIENCE && !filter.shared()) {
            audience = new CohortAudience();
            for (int place = 0; place < all.size(); place++) {
                audience.add(all.get(place));
            }
        }
        findSole();
    }

    private void unseat(SessionSubscription removed) {
        if (audience != null) {
            audience.remove(removed);
            audience = all.size() == 0 ? null : audience;
        }
        findSole();
    }

    private void findSole() {
        sole = all.size() == 1 && audience == null ? all.get(0) : null;
    }
}
