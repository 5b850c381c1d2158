package io.skipcast.node.coordinator;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The cluster, as one broker finds it by asking the others.
 *
 * @param leader null during an election
 * @param brokers those that answered in time, oldest first
 * @param silent the names of the rest, whose subscribers and traffic are missing from every figure
 */
public record Overview(
        @Nullable String leader,
        Map<String, List<String>> electionGraph,
        Model model,
        List<BrokerLoad> brokers,
        List<String> silent,
        List<TopicView> largest,
        List<TopicView> busiest) {

    /** The most topics in each of the two lists. */
    public static final int MAX_TOPICS = 100;

    /**
     * What the current plan was made from.
     *
     * @param planVersion 0 before the first plan
     * @param hop the paper's {@code t_c}
     * @param subscriber the paper's {@code t_p}, for topics with no cost of their own
     * @param subscribers the paper's {@code s_all}
     * @param unit the paper's {@code s_unit}
     * @param threshold the paper's {@code p*}, or 1 where there is none
     */
    public record Model(long planVersion, Cost hop, Cost subscriber, long subscribers, double unit, double threshold) {}
}
