package io.skipcast.node.coordinator;

import io.skipcast.node.membership.Member;
import io.skipcast.placement.Plan;
import io.skipcast.placement.Spillover;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One plan, less the brokers that have left or are draining. Any thread may ask it, and none waits for the leader. */
public final class PlacementLookup {
    private final Plan plan;
    private final Map<String, Member> open;
    private final Spillover spillover;

    /** With no plan, or with one whose brokers have all gone, topics are hashed evenly over the open brokers. */
    PlacementLookup(@Nullable Plan latest, Map<String, Member> open, String self) {
        boolean usable = latest != null && latest.weights().keySet().stream().anyMatch(open::containsKey);
        this.plan = usable ? Objects.requireNonNull(latest) : Plan.even(open.isEmpty() ? Set.of(self) : open.keySet());
        this.open = open;
        this.spillover = new Spillover(plan);
    }

    /** Its version is 0 if no leader made it. */
    public Plan plan() {
        return plan;
    }

    /** The brokers that should hold a topic's subscribers. Empty only if no broker takes clients. */
    public List<String> brokersOf(String topic) {
        List<String> planned = plan.placement(topic).brokers().stream()
                .filter(open::containsKey)
                .toList();
        return planned.isEmpty() ? home(topic, 0).map(Member::name).stream().toList() : planned;
    }

    /** The broker for a newcomer. A crowd of them is spread over all brokers, until the next plan has counted it. */
    public synchronized Optional<Member> admit(String topic, long clientHash) {
        return spillover.brokerFor(topic, clientHash, open::containsKey).map(open::get);
    }

    /** The broker for a subscriber that the plan has counted already. */
    Optional<Member> home(String topic, long clientHash) {
        return plan.brokerFor(topic, clientHash, open::containsKey).map(open::get);
    }

    /** The brokers that take clients, by name. */
    Map<String, Member> open() {
        return open;
    }
}
