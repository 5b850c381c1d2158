package io.skipcast.placement;

/**
 * Banno, Takeuchi, Kawano and Takemoto's model of how long a publish takes to reach a topic's last subscriber.
 *
 * @param brokers the paper's {@code n}
 * @param allSubscribers the paper's {@code s_all}
 * @param unitFloor the least {@link #unit}, which keeps a nearly empty cluster from splitting tiny topics
 */
public record DelayModel(Costs costs, int brokers, long allSubscribers, int unitFloor) {
    public static final int DEFAULT_UNIT_FLOOR = 100;

    public DelayModel {
        Checks.that(brokers >= 1, "a cluster needs a broker, and has %d", brokers);
        Checks.that(allSubscribers >= 0, "subscribers must not be negative: %d", allSubscribers);
        Checks.that(unitFloor >= 1, "the unit floor must be at least 1, not %d", unitFloor);
    }

    /** The paper's {@code s_unit}: the subscribers that one broker holds. */
    public double unit() {
        return Math.max(unitFloor, (double) allSubscribers / brokers);
    }

    /** The paper's {@code p_t}. */
    public double popularity(long subscribers) {
        return subscribers == 0 ? 0 : Math.min(1, (double) subscribers / allSubscribers);
    }

    /** The paper's {@code p*}, the popularity above which distributing is faster. It is 1 where there is none. */
    public double threshold() {
        double z = -Math.log(2) / costs.hopMillis() * costs.subscriberMillis() * unit();
        if (z >= -1) {
            return 1;
        }
        double growth = StrictMath.exp(z);
        if (growth == 0) {
            return 0;
        }
        // The other branch of W gives z back, which is the trivial root p = 1.
        return Math.min(1, LambertW.principal(Math.max(LambertW.BRANCH_POINT, z * growth)) / z);
    }

    /** The paper's {@code T_diff}: how much later an aggregated topic is served than a distributed one. */
    public double differenceMillis(double popularity) {
        return costs.delayMillis(popularity, (1 - popularity) * unit());
    }

    /** The delay of a topic that is spread evenly over {@code width} brokers. */
    public double delayMillis(long subscribers, int width) {
        return costs.delayMillis(width, Math.ceil((double) subscribers / width));
    }

    /** The fewest brokers that hold a topic. */
    public int narrowest(long subscribers) {
        return (int) Math.max(1, Math.min(brokers, Math.ceil(subscribers / unit())));
    }

    /** The most brokers that a topic can use. */
    public int widest(long subscribers) {
        return (int) Math.max(1, Math.min(brokers, subscribers));
    }

    /** The same cluster, for a topic with its own {@code t_p}. */
    public DelayModel withSubscriberMillis(double subscriberMillis) {
        return new DelayModel(new Costs(costs.hopMillis(), subscriberMillis), brokers, allSubscribers, unitFloor);
    }
}
