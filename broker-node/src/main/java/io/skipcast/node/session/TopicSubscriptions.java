package io.skipcast.node.session;

import io.skipcast.node.history.Replays;
import io.skipcast.node.model.Filter;
import java.util.Objects;

/**
 * The subscriptions that match one topic. A session counts once for each of its filters that does.
 *
 * @param total the sum of the next three
 * @param named those whose filter is the topic itself
 * @param wildcard those whose filter has a wildcard
 * @param shared the members of shared subscriptions, with or without wildcards
 * @param offline how many of them all have no client connected
 */
public record TopicSubscriptions(int total, int named, int wildcard, int shared, int offline) {
    public static final TopicSubscriptions NONE = new TopicSubscriptions(0, 0, 0, 0, 0);

    /** It visits the filters that match, and none of their cohorts or subscriptions. */
    static TopicSubscriptions count(String topic, SubscriptionIndex index, Replays replays) {
        int named = replays.subscriptionsNaming(topic);
        int wildcard = replays.subscriptionsMatching(topic) - named;
        int shared = 0;
        int offline = 0;
        for (FilterSubscribers subscribers : index.matchOrdinary(topic)) {
            if (subscribers.filter.pattern().equals(topic)) {
                named += subscribers.size;
            } else {
                wildcard += subscribers.size;
            }
            offline += subscribers.allAbsent;
        }
        for (Filter filter : index.groupsMatching(topic)) {
            FilterSubscribers group = Objects.requireNonNull(index.find(filter));
            shared += group.size;
            offline += group.size - group.online;
        }
        return new TopicSubscriptions(named + wildcard + shared, named, wildcard, shared, offline);
    }

    public TopicSubscriptions plus(TopicSubscriptions other) {
        return new TopicSubscriptions(
                total + other.total,
                named + other.named,
                wildcard + other.wildcard,
                shared + other.shared,
                offline + other.offline);
    }
}
