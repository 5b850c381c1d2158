package io.skipcast.placement;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** One named topic while a plan is made. Arrays are indexed by broker, in name order. */
final class TopicLayout {
    /** A share this close to the intended one is left alone. */
    private static final double SLACK = 0.1;

    final String topic;
    final Decision decision;
    /** The subscribers that sit on each broker now, pinned ones included. */
    final long[] held;

    final long[] pinned;
    /** The movable subscribers that each broker is to hold. */
    final long[] quota;
    /** The brokers that take the topic's subscribers. */
    final boolean[] home;

    private final DelayModel model;
    private final long subscribers;
    private final long movable;

    TopicLayout(String topic, Decision decision, DelayModel model, long[] held, long[] pinned) {
        this.topic = topic;
        this.decision = decision;
        this.model = model;
        this.held = held;
        this.pinned = pinned;
        quota = new long[held.length];
        home = new boolean[held.length];
        subscribers = Counts.sum(held);
        movable = subscribers - Counts.sum(pinned);
    }

    static boolean near(long count, long intended) {
        return Math.abs(count - intended) <= Math.max(1, SLACK * intended);
    }

    boolean distributed() {
        return decision.mode() == Mode.DISTRIBUTED;
    }

    long movable() {
        return movable;
    }

    long target(int broker) {
        return pinned[broker] + quota[broker];
    }

    int[] homes() {
        return IntStream.range(0, home.length).filter(broker -> home[broker]).toArray();
    }

    /**
     * Takes over the last plan's shares, scaled to today's size, so that moves under way are neither undone nor asked
     * for twice. It leaves the topic with no home if the decision has changed or one of its brokers has left.
     */
    void carryOver(TopicPlan last, List<String> brokers) {
        int[] homes = last.brokers().stream()
                .mapToInt(name -> Collections.binarySearch(brokers, name))
                .toArray();
        if (last.mode() != decision.mode()
                || last.decision().width() != decision.width()
                || IntStream.of(homes).anyMatch(broker -> broker < 0)) {
            return;
        }
        double growth = (double) subscribers / Math.max(1, last.subscribers());
        long[] wanted = new long[homes.length];
        Arrays.setAll(wanted, i -> Math.max(0, Math.round(last.shares().get(i).target() * growth) - pinned[homes[i]]));
        long[] quotas = Counts.sum(wanted) > 0 ? Counts.apportion(movable, wanted) : evenQuotas(homes);
        assign(homes, leaveAloneIfNear(homes, quotas));
    }

    /** The quotas that make these brokers' shares as equal as their pinned subscribers allow. */
    long[] evenQuotas(int[] homes) {
        return Counts.pour(
                movable, IntStream.of(homes).mapToLong(broker -> pinned[broker]).toArray());
    }

    /** The given quotas, or ones that move nobody off these brokers if each already holds about the right number. */
    long[] leaveAloneIfNear(int[] homes, long[] quotas) {
        long[] sitting = IntStream.of(homes)
                .mapToLong(broker -> held[broker] - pinned[broker])
                .toArray();
        long[] shortfalls = new long[homes.length];
        for (int i = 0; i < homes.length; i++) {
            if (!near(sitting[i], quotas[i]) || (sitting[i] == 0 && quotas[i] > 0)) {
                return quotas;
            }
            shortfalls[i] = Math.max(0, quotas[i] - sitting[i]);
        }
        long[] strays = Counts.apportion(movable - Counts.sum(sitting), shortfalls);
        Arrays.setAll(sitting, i -> sitting[i] + strays[i]);
        return sitting;
    }

    void assign(int[] homes, long[] quotas) {
        Arrays.fill(quota, 0);
        Arrays.fill(home, false);
        for (int i = 0; i < homes.length; i++) {
            home[homes[i]] = true;
            quota[homes[i]] = quotas[i];
        }
    }

    void shift(int from, int to, long count) {
        quota[from] -= count;
        quota[to] += count;
        home[from] = quota[from] > 0;
        home[to] = true;
    }

    TopicPlan toPlacement(List<String> brokers) {
        int[] homes = homes();
        // Newcomers follow the quotas. The more of a topic is pinned, the less those say, and the more even the
        // weights.
        long evenPart = (subscribers - movable) / homes.length;
        List<Share> shares = IntStream.of(homes)
                .mapToObj(b -> new Share(
                        brokers.get(b),
                        Math.toIntExact(Math.max(1, quota[b] + evenPart)),
                        Math.toIntExact(target(b)),
                        Math.toIntExact(held[b])))
                .toList();
        return new TopicPlan(topic, decision, shares, subscribers, model.popularity(subscribers), model.threshold());
    }
}
