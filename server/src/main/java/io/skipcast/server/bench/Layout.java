package io.skipcast.server.bench;

/**
 * Deals the topics out. A <em>stream</em> is one publisher's messages on one topic. There are as many as publishers or
 * as topics, whichever is more, and stream {@code k} is of publisher {@code k % publishers} on topic {@code k % topics}.
 */
record Layout(int publishers, int subscribers, int topics, boolean fanIn) {
    /** In place of a topic's number, the wildcard that matches them all. */
    static final int ALL_TOPICS = -1;

    Layout(Workload workload) {
        this(workload.publishers, workload.subscribers, workload.topics, workload.fanIn);
    }

    int streams() {
        return Math.max(publishers, topics);
    }

    int streamsOf(int publisher) {
        return share(streams(), publishers, publisher);
    }

    /** How many subscribers a topic has. */
    int audienceOf(int topic) {
        if (fanIn || subscribers == 0) {
            return subscribers;
        }
        return topics > subscribers ? 1 : share(subscribers, topics, topic);
    }

    int filtersOf(int subscriber) {
        return fanIn || topics <= subscribers ? 1 : share(topics, subscribers, subscriber);
    }

    int filter(int subscriber, int index) {
        return fanIn ? ALL_TOPICS : (subscriber + index * subscribers) % topics;
    }

    /** The most streams that one subscriber follows. */
    int slots() {
        return fanIn ? streams() : share(topics, groups(), 0) * share(streams(), topics, 0);
    }

    /** Where a subscriber keeps count of a stream, or -1 if that should not reach it. */
    int slot(int subscriber, int stream) {
        if (stream < 0 || stream >= streams()) {
            return -1;
        }
        if (fanIn) {
            return stream;
        }
        int topic = stream % topics;
        return topic % groups() != subscriber % groups()
                ? -1
                : topic / groups() * share(streams(), topics, 0) + stream / topics;
    }

    /** Subscribers of one group take the same topics. */
    private int groups() {
        return Math.max(1, Math.min(topics, subscribers));
    }

    /** What one hand holds after the items are dealt in turn. */
    private static int share(int items, int hands, int hand) {
        return items / hands + (hand < items % hands ? 1 : 0);
    }
}
