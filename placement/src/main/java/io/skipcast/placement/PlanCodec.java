package io.skipcast.placement;

import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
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
        WireWriter out = new WireWriter().writeVarLong(FORMAT).writeVarLong(plan.version());
        out.writeVarLong(basis.subscribers())
                .writeVarLong(basis.unit())
                .writeVarLong(Fields.fractionBits(basis.threshold()));
        out.writeVarLong(basis.unnamedDecidedBy().ordinal());
        out.writeList(
                plan.weights().entrySet(),
                broker -> out.writeString(broker.getKey()).writeVarLong(broker.getValue()));
        out.writeList(plan.topics(), topic -> {
            out.writeString(topic.topic())
                    .writeVarLong(topic.mode().ordinal())
                    .writeVarLong(topic.decidedBy().ordinal());
            out.writeVarLong(topic.decision().width());
            out.writeList(topic.shares(), share -> {
                out.writeVarLong(Collections.binarySearch(brokers, share.broker()));
                out.writeVarLong(share.weight()).writeVarLong(share.target()).writeVarLong(share.held());
            });
            out.writeVarLong(topic.subscribers())
                    .writeVarLong(Fields.fractionBits(topic.popularity()))
                    .writeVarLong(Fields.fractionBits(topic.threshold()));
        });
        return out.toByteArray();
    }

    static Plan decode(byte[] bytes) {
        WireReader in = Fields.open(bytes, FORMAT);
        long version = in.readNumber();
        Checks.that(version < Long.MAX_VALUE, "plan version %d can have no successor", version);
        Plan.Basis basis = new Plan.Basis(
                in.readNumber(), Fields.readCount(in), Fields.readFraction(in), Fields.readChoice(in, DECIDERS));
        Map<String, Integer> weights = new HashMap<>();
        List<String> brokers = in.readList(() -> {
            String broker = Fields.readName(in);
            weights.put(broker, Fields.readCount(in));
            return broker;
        });
        requireAscending(brokers);
        List<TopicPlan> topics = in.readList(Plan.MAX_TOPICS, () -> readTopic(in, brokers));
        Checks.distinct("topic", topics.stream().map(TopicPlan::topic));
        in.expectEnd();
        return new Plan(version, basis, weights, topics);
    }

    private static TopicPlan readTopic(WireReader in, List<String> brokers) {
        String topic = Fields.readName(in);
        Checks.name("topic", topic);
        Decision decision =
                new Decision(Fields.readChoice(in, MODES), Fields.readChoice(in, DECIDERS), Fields.readCount(in));
        List<Share> shares = in.readList(
                brokers.size(),
                () -> new Share(
                        Fields.readChoice(in, brokers),
                        Fields.readCount(in),
                        Fields.readCount(in),
                        Fields.readCount(in)));
        TopicPlan placement = new TopicPlan(
                topic, decision, shares, in.readNumber(), Fields.readFraction(in), Fields.readFraction(in));
        requireAscending(placement.brokers());
        return placement;
    }

    private static void requireAscending(List<String> brokers) {
        for (int i = 1; i < brokers.size(); i++) {
            Checks.that(
                    brokers.get(i - 1).compareTo(brokers.get(i)) < 0,
                    "broker '%s' is repeated or out of order",
                    brokers.get(i));
        }
    }
}
