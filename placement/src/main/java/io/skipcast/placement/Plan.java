package io.skipcast.placement;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Where every topic's subscribers should sit. It names the largest topics, and aggregates each of the others on one
 * broker by weighted rendezvous hash. It is immutable, and gives the same answers on every broker.
 */
public final class Plan {
    public static final int MAX_TOPICS = 1024;

    static final int EVEN_WEIGHT = 1024;

    /** What holds for the whole cluster, and for the topics that the plan does not name. */
    record Basis(long subscribers, int unit, double threshold, DecidedBy unnamedDecidedBy) {}

    private final long version;
    private final Basis basis;
    private final Map<String, Integer> weights;
    private final Map<String, TopicPlan> topics = new LinkedHashMap<>();

    Plan(long version, Basis basis, Map<String, Integer> weights, List<TopicPlan> topics) {
        Checks.that(!weights.isEmpty(), "a plan needs a broker");
        weights.keySet().forEach(broker -> Checks.name("broker", broker));
        this.version = version;
        this.basis = basis;
        this.weights = Collections.unmodifiableMap(new TreeMap<>(weights));
        topics.forEach(placement -> this.topics.put(placement.topic(), placement));
    }

    /** Version 0, for use until a leader has planned: every topic is hashed evenly over these brokers. */
    public static Plan even(Collection<String> brokers) {
        Map<String, Integer> weights = new HashMap<>();
        brokers.forEach(broker -> weights.put(broker, EVEN_WEIGHT));
        return new Plan(0, new Basis(0, DelayModel.DEFAULT_UNIT_FLOOR, 1, DecidedBy.POLICY), weights, List.of());
    }

    /** A well-spread hash of a client id, for {@link #brokerFor}. */
    public static long clientHash(String clientId) {
        return Rendezvous.hash(clientId);
    }

    /** One more than the plan that this one was made from. */
    public long version() {
        return version;
    }

    /** The subscribers in the whole cluster. */
    public long subscribers() {
        return basis.subscribers();
    }

    /** The paper's {@code p*} for topics with no cost of their own. */
    public double threshold() {
        return basis.threshold();
    }

    /** Every broker, in name order, with its weight in the hash of the topics that the plan does not name. */
    public Map<String, Integer> weights() {
        return weights;
    }

    /** The topics that the plan names, largest first. */
    public List<TopicPlan> topics() {
        return List.copyOf(topics.values());
    }

    public boolean names(String topic) {
        return topics.containsKey(topic);
    }

    /** The placement of any topic. One that the plan does not name has a single share, with counts of 0. */
    public TopicPlan placement(String topic) {
        TopicPlan named = topics.get(topic);
        if (named != null) {
            return named;
        }
        Decision decision = new Decision(Mode.AGGREGATED, basis.unnamedDecidedBy(), 1);
        return new TopicPlan(topic, decision, List.of(new Share(brokerFor(topic, 0), 1, 0, 0)), 0, 0, threshold());
    }

    /** Where a client of this topic should connect. */
    public String brokerFor(String topic, long clientHash) {
        return brokerFor(topic, clientHash, broker -> true).orElseThrow();
    }

    /**
     * The same, among the brokers that are still present. A topic that has lost all of its brokers is hashed to another.
     *
     * @return empty if none of the plan's brokers is present
     */
    public Optional<String> brokerFor(String topic, long clientHash, Predicate<String> present) {
        TopicPlan named = topics.get(topic);
        if (named == null) {
            return hashed(topic, present);
        }
        Rendezvous choice = new Rendezvous(Rendezvous.hash(topic) + clientHash);
        for (Share share : named.shares()) {
            if (present.test(share.broker())) {
                choice.offer(share.broker(), share.weight());
            }
        }
        return choice.winner().or(() -> hashed(topic, present));
    }

    public byte[] encode() {
        return PlanCodec.encode(this);
    }

    /** @throws IllegalArgumentException if the bytes are malformed */
    public static Plan decode(byte[] bytes) {
        return PlanCodec.decode(bytes);
    }

    Basis basis() {
        return basis;
    }

    /** How many brokers a topic is on. */
    int spread(String topic) {
        TopicPlan named = topics.get(topic);
        return named == null ? 1 : named.shares().size();
    }

    private Optional<String> hashed(String topic, Predicate<String> present) {
        Rendezvous choice = new Rendezvous(Rendezvous.hash(topic));
        weights.forEach((broker, weight) -> {
            if (present.test(broker)) {
                choice.offer(broker, weight);
            }
        });
        return choice.winner();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Plan plan
                && version == plan.version
                && basis.equals(plan.basis)
                && weights.equals(plan.weights)
                && topics.equals(plan.topics);
    }

    @Override
    public int hashCode() {
        return Objects.hash(version, basis, weights, topics);
    }

    @Override
    public String toString() {
        return "plan " + version + " (" + weights.size() + " brokers, " + topics.size() + " named topics)";
    }
}
