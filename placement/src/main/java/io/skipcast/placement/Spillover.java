package io.skipcast.placement;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Keeps a crowd that arrives between two plans from landing on one broker. Each answering broker has one per plan, used
 * from one thread.
 *
 * <p>It follows the plan until it has sent a topic its share, and then spreads that topic's newcomers over all brokers.
 * The share is what the topic's brokers can hold, divided among the brokers that answer, so all of them together add at
 * most about one full load to a broker before they spill.
 */
public final class Spillover {
    static final int TRACKED_TOPICS = 4096;

    private final Plan plan;
    /** Least recently asked first: a topic with a crowd is never the one that is forgotten. */
    private final Map<Long, Long> sentByTopicHash = new LinkedHashMap<>(16, 0.75f, true);

    public Spillover(Plan plan) {
        this.plan = plan;
    }

    /** As {@link Plan#brokerFor(String, long, Predicate)}, and counts the answer as one arrival. */
    public Optional<String> brokerFor(String topic, long clientHash, Predicate<String> present) {
        long topicHash = Rendezvous.hash(topic);
        long sent = sentByTopicHash.merge(topicHash, 1L, Long::sum);
        if (sentByTopicHash.size() > TRACKED_TOPICS) {
            sentByTopicHash.remove(sentByTopicHash.keySet().iterator().next());
        }
        int brokers = plan.weights().size();
        int spread = plan.spread(topic);
        if (sent <= Math.ceil((double) plan.basis().unit() * spread / brokers)) {
            return plan.brokerFor(topic, clientHash, present);
        }
        Rendezvous choice = new Rendezvous(topicHash + clientHash);
        plan.weights().keySet().stream().filter(present).forEach(broker -> choice.offer(broker, 1));
        return choice.winner();
    }

    int trackedTopics() {
        return sentByTopicHash.size();
    }
}
