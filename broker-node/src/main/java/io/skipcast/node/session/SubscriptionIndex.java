package io.skipcast.node.session;

import io.skipcast.node.model.Filter;
import io.skipcast.node.model.FilterTree;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.model.Topics;
import io.skipcast.node.routing.interest.Advertiser;
import io.skipcast.node.routing.interest.Interest;
import io.skipcast.node.rpc.Countdown;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** This broker's subscriptions by filter. It keeps one subscriber key advertised for each filter that is in use. */
final class SubscriptionIndex {
    // Estimates of memory. A filter in use has a key in the Skip Graph, and one with wildcards a tree node per level.
    private static final int SUBSCRIPTION_BYTES = 300;
    private static final int FILTER_BYTES = 1_100;
    private static final int LEVEL_BYTES = 200;

    private final Advertiser advertiser;
    private final Relocation relocation;
    private final FilterTree<FilterSubscribers> ordinary = new FilterTree<>();
    private final FilterTree<Map<String, FilterSubscribers>> shared = new FilterTree<>();
    private final List<FilterSubscribers> lastMatches = new ArrayList<>();
    private @Nullable String lastTopic;
    private int size;
    private long bytes;

    SubscriptionIndex(Advertiser advertiser, Relocation relocation) {
        this.relocation = relocation;
        this.advertiser = advertiser;
    }

    int size() {
        return size;
    }

    long bytes() {
        return bytes;
    }

    /** Adds a subscription to its session and to the index. The caller then advertises it. */
    SessionSubscription add(Session session, SubscribeOptions options) {
        Filter filter = options.filter();
        SessionSubscription subscription = new SessionSubscription(session, options);
        FilterSubscribers subscribers = filter.shared()
                ? shared.computeIfAbsent(filter.pattern(), pattern -> new LinkedHashMap<>(2))
                        .computeIfAbsent(filter.group(), group -> new FilterSubscribers(filter))
                : ordinary.computeIfAbsent(filter.pattern(), pattern -> new FilterSubscribers(filter));
        bytes += weight(filter, subscribers.size++ == 0);
        subscribers.stored += session.stored() ? 1 : 0;
        subscribers.list(subscription);
        lastTopic = null;
        session.subscriptions.put(filter, subscription);
        size++;
        relocation.subscriptionsChanged(session);
        recount(subscription, session.client != null);
        return subscription;
    }

    /** Runs {@code routed} once every broker will send the subscription's messages here. */
    void advertise(SessionSubscription subscription, Runnable routed) {
        Countdown keys = new Countdown(routed);
        advertiser.want(Interest.in(subscription.filter()), keys.add());
        if (subscription.countedOnline) {
            advertiser.want(new Interest(subscription.filter(), true), keys.add());
        }
        keys.start();
    }

    void advertiseBeforeActivation(SessionSubscription subscription) {
        advertiser.wantBeforeActivation(Interest.in(subscription.filter()));
    }

    /** Lets a subscription take messages, with these options, unless it has been removed. */
    boolean activate(SessionSubscription subscription, SubscribeOptions options) {
        if (subscription.isRemoved()) {
            return false;
        }
        FilterSubscribers subscribers = subscribersOf(subscription);
        subscription.active = true;
        if (subscription.options.equals(options)) {
            subscribers.changed();
        } else {
            subscribers.unlist(subscription);
            subscription.replaceOptions(options);
            subscribers.list(subscription);
        }
        return true;
    }

    void remove(SessionSubscription subscription) {
        Filter filter = subscription.filter();
        recount(subscription, false);
        FilterSubscribers subscribers = subscribersOf(subscription);
        subscribers.unlist(subscription);
        subscribers.stored -= subscription.session.stored() ? 1 : 0;
        lastTopic = null;
        subscription.session.subscriptions.remove(filter);
        size--;
        relocation.subscriptionsChanged(subscription.session);
        bytes -= weight(filter, --subscribers.size == 0);
        if (subscribers.size > 0) {
            return;
        }
        advertiser.release(Interest.in(filter));
        Map<String, FilterSubscribers> groups = filter.shared() ? shared.get(filter.pattern()) : null;
        if (groups == null) {
            ordinary.remove(filter.pattern());
        } else if (groups.remove(filter.group()) != null && groups.isEmpty()) {
            shared.remove(filter.pattern());
        }
    }

    void removeAll(Session session) {
        List.copyOf(session.subscriptions.values()).forEach(this::remove);
    }

    /** Call when a session's client comes or goes. */
    void presenceChanged(Session session) {
        for (SessionSubscription subscription : session.subscriptions.values()) {
            if (subscription.filter().shared()) {
                recount(subscription, session.client != null);
            } else {
                subscribersOf(subscription).list(subscription);
            }
        }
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

    List<Filter> groupsMatching(String topic) {
        if (shared.isEmpty()) {
            return List.of();
        }
        List<Map<String, FilterSubscribers>> matches = new ArrayList<>();
        shared.match(topic, matches);
        return matches.stream()
                .flatMap(groups -> groups.values().stream())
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

    private static long weight(Filter filter, boolean onlyUse) {
        String pattern = filter.pattern();
        long length = pattern.length() + filter.group().length();
        if (!onlyUse) {
            return SUBSCRIPTION_BYTES + length;
        }
        long levels = Topics.hasWildcard(pattern)
                ? 1 + pattern.chars().filter(c -> c == '/').count()
                : 0;
        return SUBSCRIPTION_BYTES + FILTER_BYTES + 4 * length + LEVEL_BYTES * levels;
    }

    private FilterSubscribers subscribersOf(SessionSubscription subscription) {
        return Objects.requireNonNull(find(subscription.filter()));
    }

    private void recount(SessionSubscription subscription, boolean online) {
        if (!subscription.filter().shared() || subscription.countedOnline == online) {
            return;
        }
        subscription.countedOnline = online;
        FilterSubscribers group = subscribersOf(subscription);
        group.online += online ? 1 : -1;
        if (online) {
            advertiser.want(new Interest(group.filter, true), () -> {});
        } else if (group.online == 0) {
            advertiser.release(new Interest(group.filter, true));
        }
    }
}
