package io.skipcast.placement;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Where a plan puts one topic, and why.
 *
 * @param subscribers the count in the whole cluster; 0, like {@code popularity}, if the plan does not name the topic
 * @param threshold the paper's {@code p*} for this topic, or 1 where there is none
 */
public record TopicPlan(
        String topic, Decision decision, List<Share> shares, long subscribers, double popularity, double threshold) {
    public TopicPlan {
        shares = List.copyOf(shares);
        Checks.that(!shares.isEmpty(), "topic '%s' has no broker", topic);
    }

    public Mode mode() {
        return decision.mode();
    }

    public DecidedBy decidedBy() {
        return decision.decidedBy();
    }

    public List<String> brokers() {
        return shares.stream().map(Share::broker).toList();
    }

    /**
     * How many of this topic's subscribers a broker should send to which other brokers. Ask once per plan. One of the
     * topic's brokers never sends more than the surplus that the planner saw, so a topic that has grown since is not
     * passed back and forth. Any other broker sends all that it can.
     *
     * @param held the topic's subscribers on the broker now
     * @param movable how many of them can be moved
     */
    public Map<String, Integer> moves(String broker, int held, int movable) {
        Checks.that(movable >= 0 && movable <= held, "%d of %d subscribers cannot be movable", movable, held);
        // The shortfalls lie end to end. The topic's own brokers each fill one stretch, and the others share the rest.
        long start = 0;
        for (Share share : shares) {
            if (share.broker().equals(broker)) {
                int surplus = Math.min(Math.min(movable, share.surplus()), Math.max(0, held - share.target()));
                return send(surplus, shortfallsBetween(start, start + share.surplus()));
            }
            start += share.surplus();
        }
        long[] room = shortfallsBetween(start, Long.MAX_VALUE);
        return send(
                movable,
                Counts.sum(room) > 0
                        ? room
                        : shares.stream().mapToLong(Share::weight).toArray());
    }

    private long[] shortfallsBetween(long start, long end) {
        long[] overlaps = new long[shares.size()];
        long position = 0;
        for (int i = 0; i < overlaps.length; i++) {
            long next = position + shares.get(i).shortfall();
            overlaps[i] = Math.max(0, Math.min(end, next) - Math.max(start, position));
            position = next;
        }
        return overlaps;
    }

    private Map<String, Integer> send(int subscribers, long[] proportions) {
        long[] counts = Counts.apportion(subscribers, proportions);
        Map<String, Integer> moves = new LinkedHashMap<>();
        for (int i = 0; i < counts.length; i++) {
            if (counts[i] > 0) {
                moves.put(shares.get(i).broker(), (int) counts[i]);
            }
        }
        return Collections.unmodifiableMap(moves);
    }
}
