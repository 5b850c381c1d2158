package io.skipcast.node.session;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The connected subscribers, each under the one topic that it is placed by. The counts are kept in order as clients come
 * and go, so that finding the largest topics never means visiting them all.
 */
public final class TopicCounts {
    /** The topic of the subscribers that have only wildcard or shared filters. */
    static final String UNPLACED = "";

    enum Mobility {
        PINNED,
        MOVABLE,
        /** On its way to another broker, and counted here until that one has its session. */
        LEAVING
    }

    /** The subscribers of one topic. */
    public static final class TopicClients {
        private final String topic;
        private int subscribers;
        private int pinned;

        /** In order of arrival. Null when there is none, as for most topics. */
        private @Nullable Set<Session> movable;

        private TopicClients(String topic) {
            this.topic = topic;
        }

        public String topic() {
            return topic;
        }

        public int subscribers() {
            return subscribers;
        }

        public int pinned() {
            return pinned;
        }

        /** Those that are neither pinned nor leaving already. */
        public int movable() {
            return movable == null ? 0 : movable.size();
        }

        @Nullable
        Session oldestMovable() {
            return movable == null ? null : movable.iterator().next();
        }
    }

    /** How one session is counted. */
    record Entry(TopicClients topicClients, Mobility mobility, long arrival) {}

    private final Map<String, TopicClients> byTopic = new HashMap<>();
    private final NavigableSet<TopicClients> largestFirst = new TreeSet<>(
            Comparator.comparingInt(TopicClients::subscribers).reversed().thenComparing(TopicClients::topic));
    private final Set<TopicClients> withMovable = new LinkedHashSet<>();
    private int subscribers;
    private int pinned;
    private long arrivals;

    public int subscribers() {
        return subscribers;
    }

    public int pinned() {
        return pinned;
    }

    public int topics() {
        return largestFirst.size();
    }

    /** Grows with each subscriber, and so marks which of them a report has counted. */
    public long arrivals() {
        return arrivals;
    }

    public @Nullable TopicClients find(String topic) {
        return byTopic.get(topic);
    }

    public List<TopicClients> largest(int limit) {
        return largestFirst.stream().limit(limit).toList();
    }

    public int topicsWithMovable() {
        return withMovable.size();
    }

    /** Gives the topics that have a movable subscriber in turn, round and round. */
    public @Nullable TopicClients nextWithMovable() {
        if (withMovable.isEmpty()) {
            return null;
        }
        TopicClients next = withMovable.iterator().next();
        withMovable.remove(next);
        withMovable.add(next);
        return next;
    }

    /** Counts a session, in place of however it was counted before. */
    void count(Session session, String topic, Mobility mobility) {
        uncount(session);
        TopicClients topicClients = byTopic.computeIfAbsent(topic, TopicClients::new);
        session.counted = new Entry(topicClients, mobility, ++arrivals);
        resize(topicClients, mobility, 1);
        if (mobility == Mobility.MOVABLE) {
            if (topicClients.movable == null) {
                topicClients.movable = new LinkedHashSet<>(2);
                withMovable.add(topicClients);
            }
            topicClients.movable.add(session);
        }
    }

    void uncount(Session session) {
        Entry entry = session.counted;
        if (entry == null) {
            return;
        }
        session.counted = null;
        TopicClients topicClients = entry.topicClients;
        resize(topicClients, entry.mobility, -1);
        if (topicClients.movable != null && topicClients.movable.remove(session) && topicClients.movable.isEmpty()) {
            topicClients.movable = null;
            withMovable.remove(topicClients);
        }
    }

    private void resize(TopicClients topicClients, Mobility mobility, int change) {
        int pinnedChange = mobility == Mobility.PINNED ? change : 0;
        largestFirst.remove(topicClients);
        topicClients.subscribers += change;
        topicClients.pinned += pinnedChange;
        subscribers += change;
        pinned += pinnedChange;
        if (topicClients.subscribers == 0) {
            byTopic.remove(topicClients.topic);
        } else if (!topicClients.topic.equals(UNPLACED)) {
            largestFirst.add(topicClients);
        }
    }
}
