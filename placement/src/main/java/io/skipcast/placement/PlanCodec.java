package io.skipcast.placement;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A plan's bytes. Shares refer to brokers by their position in name order. */
final class PlanCodec {
    private static final int FORMAT = 1;
    private static final List<Mode> MODES = List.of(Mode.values());
    private static final List<DecidedBy> DECIDERS = List.of(DecidedBy.values());

    private PlanCodec() {}

    static byte[] encode(Plan plan) {
        Plan.Basis basis = plan.basis();
        List<String> brokers = List.copyOf(plan.weights().keySet());
        WireWriter out = new WireWriter().number(FORMAT).number(plan.version());
        out.number(basis.subscribers()).number(basis.unit()).fraction(basis.threshold());
        out.choice(basis.unnamedDecidedBy());
        out.list(plan.weights().entrySet(), broker -> out.text(broker.getKey()).number(broker.getValue()));
        out.list(plan.topics(), topic -> {
            out.text(topic.topic()).choice(topic.mode()).choice(topic.decidedBy());
            out.number(topic.decision().width());
            out.list(topic.shares(), share -> {
                out.number(Collections.binarySearch(brokers, share.broker()));
                out.number(share.weight()).number(share.target()).number(share.held());
            });
            out.number(topic.subscribers()).fraction(topic.popularity()).fraction(topic.threshold());
        });
        return out.toBytes();
    }

    static Plan decode(byte[] bytes) {
        WireReader in = new WireReader(bytes, FORMAT);
        long version = in.number();
        Require.that(version < Long.MAX_VALUE, "plan version %d can have no successor", version);
        Plan.Basis basis = new Plan.Basis(in.number(), in.count(), in.fraction(), in.choice(DECIDERS));
        Map<String, Integer> weights = new HashMap<>();
        List<String> brokers = in.list(Integer.MAX_VALUE, () -> {
            String broker = in.text();
            weights.put(broker, in.count());
            return broker;
        });
        requireAscending(brokers);
        List<TopicPlacement> topics = in.list(Plan.MAX_TOPICS, () -> readTopic(in, brokers));
        Require.distinct("topic", topics.stream().map(TopicPlacement::topic));
        in.requireEnd();
        return new Plan(version, basis, weights, topics);
    }

    private static TopicPlacement readTopic(WireReader in, List<String> brokers) {
        String topic = in.text();
        Require.name("topic", topic);
        Decision decision = new Decision(in.choice(MODES), in.choice(DECIDERS), in.count());
        List<Share> shares =
                in.list(brokers.size(), () -> new Share(in.choice(brokers), in.count(), in.count(), in.count()));
        TopicPlacement placement =
                new TopicPlacement(topic, decision, shares, in.number(), in.fraction(), in.fraction());
        requireAscending(placement.brokers());
        return placement;
    }

    private static void requireAscending(List<String> brokers) {
        for (int i = 1; i < brokers.size(); i++) {
            Require.that(
                    brokers.get(i - 1).compareTo(brokers.get(i)) < 0,
                    "broker '%s' is repeated or out of order",
                    brokers.get(i));
        }
    }
}
