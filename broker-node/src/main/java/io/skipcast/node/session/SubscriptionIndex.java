package io.skipcast.node.session;

import io.skipcast.node.history.Replays;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.FilterTree;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Position;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.model.Topics;
import io.skipcast.node.options.Narrowings;
import io.skipcast.node.queue.UserBudget;
import io.skipcast.node.queue.UserBudget.Use;
import io.skipcast.node.routing.interest.Advertiser;
import io.skipcast.node.routing.interest.Interest;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Slices;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * This broker's subscriptions by filter. It keeps one subscriber key advertised for each filter that is in use. However
 * many subscriptions change together, deliveries follow at once, and the keys and the trees catch up in slices.
 */
final class SubscriptionIndex implements Replays.Routes {
    // Estimates of memory. A filter in use has a key in the Skip Graph, and one with wildcards a tree node per level.
    private static final int SUBSCRIPTION_BYTES = 300;
    private static final int FILTER_BYTES = 1_100;
    private static final int LEVEL_BYTES = 200;

    private final Advertiser advertiser;
    private final Relocation relocation;
    private final Slices slices;
    private final PresenceInterest presence;
    private final UserBudget.Account account;
    private final Narrowings narrowings;
    private final PacedTasks arrivals;
    private final FilterTree<FilterSubscribers> ordinary = new FilterTree<>();
    private final FilterTree<Map<String, FilterSubscribers>> shared = new FilterTree<>();
    private final List<FilterSubscribers> lastMatches = new ArrayList<>();

    /** How many subscriptions with cursors use each pattern. They share its key, and are matched elsewhere. */
    private final Map<String, Integer> routedForReplays = new HashMap<>();

    private @Nullable String lastTopic;
    private int size;
    private long bytes;

    SubscriptionIndex(
            Advertiser advertiser,
            Relocation relocation,
            Slices slices,
            UserBudget.Account account,
            Narrowings narrowings,
            PresenceInterest presence) {
        this.presence = presence;
        this.account = account;
        this.narrowings = narrowings;
        this.slices = slices;
        arrivals = new PacedTasks(slices);
        this.relocation = relocation;
        this.advertiser = advertiser;
    }

    int size() {
        return size;
    }

    long bytes() {
        return bytes + narrowings.bytes();
    }

    /** Adds a subscription to its session and to the index. The caller then advertises it. */
    SessionSubscription add(Session session, SubscribeOptions options) {
        Filter filter = options.filter();

        FilterSubscribers subscribers = filter.shared()
                ? shared.computeIfAbsent(filter.pattern(), pattern -> new LinkedHashMap<>(2))
                        .computeIfAbsent(filter.group(), group -> new FilterSubscribers(filter))
                : ordinary.computeIfAbsent(filter.pattern(), pattern -> new FilterSubscribers(filter));
        SessionSubscription subscription = new SessionSubscription(
                session, subscribers, options, narrowings.acquire(session.user, options.query()));
        account(session, subscribers, subscribers.size++ == 0, 1);
        subscribers.join(subscription);
        lastTopic = null;
        session.subscriptions.add(subscription);
        size++;
        relocation.subscriptionsChanged(session);
        if (recount(subscription, session.client != null)) {
            settle(subscribers);
        }
        return subscription;
    }

    /** Runs {@code routed} once every broker will send the subscription's messages here. */
    void advertise(SessionSubscription subscription, Runnable routed) {
        Session session = subscription.session;
        if (session.isArriving() && session.subscriptions.size() > Slices.FIRST_STEPS) {
            arrivals.add(finished -> want(subscription, () -> {
                finished.run();
                routed.run();
            }));
        } else {
            want(subscription, routed);
        }
    }

    void advertiseBeforeActivation(SessionSubscription subscription) {
        advertiser.wantBeforeActivation(Interest.in(subscription.filter()));
    }

    /** Lets a subscription take messages, with these options, unless it has been removed. */
    boolean activate(SessionSubscription subscription, SubscribeOptions options) {
        if (subscription.removed) {
            return false;
        }
        FilterSubscribers subscribers = subscription.subscribers;
        subscription.active = true;
        if (subscription.options.equals(options)) {
            subscription.cohort.reconsider(subscription);
        } else {
            String user = subscription.session.user;
            subscribers.leave(subscription);
            narrowings.release(user, subscription.narrowing);
            subscription.replaceOptions(options, narrowings.acquire(user, options.query()));
            subscribers.join(subscription);
        }
        return true;
    }

    /** For subscriptions that have been taken out of their session. */
    void remove(Session session, List<SessionSubscription> subscriptions) {
        List<FilterSubscribers> unsettled = new ArrayList<>();

        for (SessionSubscription subscription : subscriptions) {
            FilterSubscribers subscribers = subscription.subscribers;
            subscription.removed = true;
            subscribers.leave(subscription);
            narrowings.release(session.user, subscription.narrowing);
            account(session, subscribers, --subscribers.size == 0, -1);
            if (recount(subscription, false) || subscribers.size == 0) {
                unsettled.add(subscribers);
            }
        }
        size -= subscriptions.size();
        relocation.subscriptionsChanged(session);
        slices.forEach(unsettled, this::settle);
    }

    void removeAll(Session session) {
        List<SessionSubscription> all = List.copyOf(session.subscriptions.values());
        session.subscriptions.clear();
        remove(session, all);
    }

    @Override
    public void route(String pattern, Runnable routed) {
        Filter filter = new Filter(pattern, "");
        bytes += weight(filter, routedForReplays.merge(pattern, 1, Integer::sum) == 1);
        size += pattern.equals(Position.PROGRESS_TOPIC) ? 0 : 1;
        advertiser.want(Interest.in(filter), routed);
    }

    @Override
    public void unroute(String pattern) {
        Filter filter = new Filter(pattern, "");
        boolean last = routedForReplays.computeIfPresent(pattern, (same, uses) -> uses == 1 ? null : uses - 1) == null;
        bytes -= weight(filter, last);
        size -= pattern.equals(Position.PROGRESS_TOPIC) ? 0 : 1;
        if (last && ordinary.get(pattern) == null) {
            advertiser.release(Interest.in(filter));
        }
    }

    /** Call when a session's client comes or goes. */
    void presenceChanged(Session session) {
        List<FilterSubscribers> unsettled = new ArrayList<>();
        for (SessionSubscription subscription : session.subscriptions.values()) {
            if (!subscription.filter().shared()) {
                subscription.cohort.list(subscription);
            } else if (recount(subscription, session.client != null)) {
                unsettled.add(subscription.subscribers);
            }
        }
        slices.forEach(unsettled, this::settle);
    }

    /** The list holds until the next call. A publisher's messages come in runs, so the last answer is kept. */
    List<FilterSubscribers> matchOrdinary(String topic) {
        if (!topic.equals(lastTopic)) {
            lastTopic = topic;
            lastMatches.clear();
            ordinary.match(topic, lastMatches);
        }
        return lastMatches;
    }

    /** Call when subscriptions have ended or have new options, so that the messages that are held back follow suit. */
    void reconsiderHeld(Session session) {
        if (session.pacer != null) {
            session.pacer.reconsider(message -> intervalMillis(session, message));
        }
    }

    /** The least interval among the session's ordinary subscriptions that take the message. It leaves the last match alone. */
    private OptionalInt intervalMillis(Session session, InternalMessage message) {
        List<FilterSubscribers> matches = new ArrayList<>();
        ordinary.match(message.topic(), matches);
        return matches.stream()
                .map(subscribers -> session.subscriptions.get(subscribers.filter))
                .filter(Objects::nonNull)
                .filter(subscription -> subscription.narrowing.matches(message))
                .mapToInt(subscription -> subscription.narrowing.intervalMillis())
                .min();
    }

    List<Filter> groupsMatching(String topic) {
        if (shared.isEmpty()) {
            return List.of();
        }
        List<Map<String, FilterSubscribers>> matches = new ArrayList<>();
        shared.match(topic, matches);
        return matches.stream()
                .flatMap(groups -> groups.values().stream())
                .filter(group -> group.size > 0)
                .map(group -> group.filter)
                .toList();
    }

    @Nullable
    FilterSubscribers find(Filter filter) {
        if (!filter.shared()) {
            return ordinary.get(filter.pattern());
        }
        Map<String, FilterSubscribers> groups = shared.get(filter.pattern());
        return groups == null ? null : groups.get(filter.group());
    }

    private void account(Session session, FilterSubscribers subscribers, boolean onlyUse, int sign) {
        long own = weight(subscribers.filter, false);
        long whole = weight(subscribers.filter, onlyUse);
        bytes += sign * whole;
        presence.count(subscribers.filter, sign);
        account.add(session.user, Use.SUBSCRIPTIONS, sign);
        account.add(session.user, Use.SESSION_BYTES, sign * own);
        if (onlyUse) {
            subscribers.firstUser = sign > 0 ? session.user : subscribers.firstUser;
            account.add(subscribers.firstUser, Use.SESSION_BYTES, sign * (whole - own));
        }
    }

    private static long weight(Filter filter, boolean onlyUse) {
        String pattern = filter.pattern();
        long length = pattern.length() + filter.group().length();
        if (!onlyUse) {
            return SUBSCRIPTION_BYTES + length;
        }
        long levels = 0;
        if (Topics.hasWildcard(pattern)) {
            for (int start = 0; start <= pattern.length(); start = Topics.levelEnd(pattern, start) + 1) {
                levels++;
            }
        }
        return SUBSCRIPTION_BYTES + FILTER_BYTES + 4 * length + LEVEL_BYTES * levels;
    }

    private void want(SessionSubscription subscription, Runnable routed) {
        Countdown keys = new Countdown(routed);
        if (!subscription.removed) {
            advertiser.want(Interest.in(subscription.filter()), keys.add());
        }
        if (subscription.countedOnline) {
            advertiser.want(new Interest(subscription.filter(), true), keys.add());
        }
        presence.whenKnown(subscription.filter(), keys.add());
        keys.start();
    }

    /** True if that changed how many of a group's members are online. */
    private static boolean recount(SessionSubscription subscription, boolean online) {
        if (subscription.countedOnline == online || !subscription.filter().shared()) {
            return false;
        }
        subscription.countedOnline = online;
        subscription.subscribers.online += online ? 1 : -1;
        return true;
    }

    /** Brings a filter's keys, and its place in the trees, into line with the subscriptions that it has by now. */
    private void settle(FilterSubscribers subscribers) {
        Filter filter = subscribers.filter;
        if (find(filter) != subscribers) {
            return;
        }
        if (subscribers.online > 0) {
            advertiser.want(new Interest(filter, true), () -> {});
        } else if (filter.shared()) {
            advertiser.release(new Interest(filter, true));
        }
        if (subscribers.size > 0) {
            return;
        }
        lastTopic = null;
        if (filter.shared() || !routedForReplays.containsKey(filter.pattern())) {
            advertiser.release(Interest.in(filter));
        }
        Map<String, FilterSubscribers> groups = filter.shared() ? shared.get(filter.pattern()) : null;
        if (groups == null) {
            ordinary.remove(filter.pattern());
        } else if (groups.remove(filter.group()) != null && groups.isEmpty()) {
            shared.remove(filter.pattern());
        }
    }
}
