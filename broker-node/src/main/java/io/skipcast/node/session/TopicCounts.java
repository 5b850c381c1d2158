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
    public static final class Crowd {
        private final String topic;
        private int subscribers;
        private int pinned;

        /** In order of arrival. Null when there is none, as for most topics. */
        private @Nullable Set<Session> movable;

        private Crowd(String topic) {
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
    record Entry(Crowd crowd, Mobility mobility, long arrival) {}

    private final Map<String, Crowd> crowds = new HashMap<>();
    private final NavigableSet<Crowd> largestFirst =
            new TreeSet<>(Comparator.comparingInt(Crowd::subscribers).reversed().thenComparing(Crowd::topic));
    private final Set<Crowd> withMovable = new LinkedHashSet<>();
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

    public @Nullable Crowd find(String topic) {
        return crowds.get(topic);
    }

    public List<Crowd> largest(int limit) {
        return largestFirst.stream().limit(limit).toList();
    }

    public int topicsWithMovable() {
        return withMovable.size();
    }

    /** Gives the topics that have a movable subscriber in turn, round and round. */
    public @Nullable Crowd nextWithMovable() {
        if (withMovable.isEmpty()) {
            return null;
        }
        Crowd next = withMovable.iterator().next();
        withMovable.remove(next);
        withMovable.add(next);
        return next;
    }

    /** Counts a session, in place of however it was counted before. */
    void count(Session session, String topic, Mobility mobility) {
        uncount(session);
        Crowd crowd = crowds.computeIfAbsent(topic, Crowd::new);
        session.counted = new Entry(crowd, mobility, ++arrivals);
        resize(crowd, mobility, 1);
        if (mobility == Mobility.MOVABLE) {
            if (crowd.movable == null) {
                crowd.movable = new LinkedHashSet<>(2);
                withMovable.add(crowd);
            }
            crowd.movable.add(session);
        }
    }

    void uncount(Session session) {
        Entry entry = session.counted;
        if (entry == null) {
            return;
        }
        session.counted = null;
        Crowd crowd = entry.crowd;
        resize(crowd, entry.mobility, -1);
        if (crowd.movable != null && crowd.movable.remove(session) && crowd.movable.isEmpty()) {
            crowd.movable = null;
            withMovable.remove(crowd);
        }
    }

    private void resize(Crowd crowd, Mobility mobility, int change) {
        int pinnedChange = mobility == Mobility.PINNED ? change : 0;
        largestFirst.remove(crowd);
        crowd.subscribers += change;
        crowd.pinned += pinnedChange;
        subscribers += change;
        pinned += pinnedChange;
        if (crowd.subscribers == 0) {
            crowds.remove(crowd.topic);
        } else if (!crowd.topic.equals(UNPLACED)) {
            largestFirst.add(crowd);
        }
    }
}
