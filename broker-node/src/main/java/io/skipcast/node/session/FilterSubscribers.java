package io.skipcast.node.session;

import io.skipcast.node.client.Audience;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.options.Narrowing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The subscriptions to one filter on this broker. It lists those with no options itself. The others form a <em>cohort</em> for
 * each text of options, which is another of these, with its own audience and its own feed.
 */
final class FilterSubscribers {
    /** Below this, handing a message to each connection is no slower than keeping an audience. */
    private static final int SMALLEST_AUDIENCE = 4;

    /** Those that need no decision for each message, as one audience, and the others. */
    record Split(@Nullable Audience audience, List<SessionSubscription> others) {}

    final Filter filter;
    final String feedName;
    final Narrowing narrowing;
    /** The user against whom the filter's own memory counts. */
    String firstUser = "";

    /** The subscriptions of connected clients, and all those of a shared subscription. */
    final List<SessionSubscription> all = new ArrayList<>(1);

    /** Its subscriptions, with those of its cohorts. */
    int size;

    int stored;
    int absent;
    int absentAtQos0;
    int online;
    private @Nullable Map<String, FilterSubscribers> cohorts;
    private int turn;
    private @Nullable Split split;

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
            subscription.place = all.size();
            all.add(subscription);
            changed();
        } else if (!subscription.session.isArriving()) {
            subscription.listing = SessionSubscription.Listing.ABSENT;
            countAbsent(subscription, 1);
        }
    }

    private void unlist(SessionSubscription subscription) {
        if (subscription.listing == SessionSubscription.Listing.ABSENT) {
            countAbsent(subscription, -1);
        } else if (subscription.listing == SessionSubscription.Listing.LISTED) {
            SessionSubscription last = all.remove(all.size() - 1);
            if (last != subscription) {
                last.place = subscription.place;
                all.set(last.place, last);
            }
            changed();
        }
        subscription.listing = SessionSubscription.Listing.NONE;
    }

    /** Keeps a session's subscription, if it has one here, out of the audience. */
    void singleOut(Session session) {
        SessionSubscription subscription = session.subscriptions.get(filter);
        if (subscription != null && !subscription.overlaps) {
            subscription.overlaps = true;
            subscription.cohort.changed();
        }
    }

    void changed() {
        split = null;
        sole = all.size() == 1 ? all.get(0) : null;
    }

    Split split(Audience.Factory audiences) {
        if (split == null) {
            split = all.size() < SMALLEST_AUDIENCE ? new Split(null, all) : prepare(audiences);
        }
        return split;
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
        return !all.isEmpty() && all.stream().allMatch(FilterSubscribers::isSettled);
    }

    private static boolean isSettled(SessionSubscription member) {
        return member.active && !member.session.isArriving();
    }

    private void countAbsent(SessionSubscription subscription, int change) {
        absent += change;
        absentAtQos0 += subscription.options.qos() == 0 ? change : 0;
    }

    private Split prepare(Audience.Factory audiences) {
        List<ConnectedClient> clients = new ArrayList<>(all.size());
        List<DeliveryOptions> options = new ArrayList<>(all.size());
        List<SessionSubscription> others = new ArrayList<>();
        for (SessionSubscription subscription : all) {
            ConnectedClient client = subscription.session.client;
            if (subscription.active
                    && client != null
                    && !subscription.session.stored()
                    && subscription.session.pacer == null
                    && subscription.delivery.intervalMillis() == 0
                    && !subscription.noLocal
                    && !subscription.overlaps) {
                clients.add(client);
                options.add(subscription.delivery);
            } else {
                others.add(subscription);
            }
        }
        return new Split(
                clients.isEmpty()
                        ? null
                        : audiences.of(
                                clients.toArray(ConnectedClient[]::new), options.toArray(DeliveryOptions[]::new)),
                others);
    }
}
