package io.skipcast.placement;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** Fits topics onto brokers. It starts from where subscribers are or are going, and changes as little as it can. */
final class Packing {
    /** Brokers are left alone within this much of even. */
    private static final double TOLERANCE = 0.10;
    /** Once disturbed they are brought this close, so that the next small change does not disturb them again. */
    private static final double AIM = 0.05;

    private final List<TopicLayout> topics;
    private final UnnamedTopics unnamed;
    private final long[] pinned;
    private final long[] load;
    private final int unitFloor;
    private final double level;
    private final Band aim;

    /** @param topics largest first; those with no home yet are given one by {@link #pack} */
    Packing(List<TopicLayout> topics, UnnamedTopics unnamed, long[] pinned, int unitFloor) {
        this.topics = topics;
        this.unnamed = unnamed;
        this.pinned = pinned;
        this.unitFloor = unitFloor;
        load = new long[pinned.length];
        Arrays.setAll(load, broker -> pinned[broker] + unnamed.load(broker));
        topics.forEach(topic -> count(topic, 1));
        long movable = brokers().mapToLong(unnamed::load).sum()
                + topics.stream().mapToLong(TopicLayout::movable).sum();
        level = Counts.level(movable, pinned);
        aim = Band.around(level, AIM);
    }

    void pack() {
        topics.stream()
                .filter(topic -> topic.homes().length == 0)
                .sorted(Comparator.comparing(topic -> !topic.distributed()))
                .forEachOrdered(this::place);
        Band tolerated = Band.around(level, TOLERANCE);
        if (brokers().anyMatch(b -> load[b] < tolerated.low() || load[b] > Math.max(tolerated.high(), pinned[b]))) {
            balance();
        }
        boolean improved = true;
        while (improved) {
            improved = false;
            for (TopicLayout topic : topics) {
                improved |= restoreShape(topic);
            }
        }
    }

    /** Prefers the brokers that hold most of the topic, unless they hold little of it and have no room. */
    private void place(TopicLayout topic) {
        long share = topic.movable() / topic.decision.width();
        int[] homes = best(
                topic.decision.width(),
                b -> 2 * topic.held[b] > share || load[b] + share <= aim.high() ? topic.held[b] : -1);
        topic.assign(homes, topic.leaveAloneIfNear(homes, topic.evenQuotas(homes)));
        count(topic, 1);
    }

    /** Every step narrows the gap between two brokers, so this ends. */
    private void balance() {
        boolean[] spent = new boolean[load.length];
        while (true) {
            int from = -1;
            int to = 0;
            for (int b = 0; b < load.length; b++) {
                if (!spent[b] && load[b] > Math.max(level, pinned[b]) && (from < 0 || load[b] > load[from])) {
                    from = b;
                }
                to = load[b] < load[to] ? b : to;
            }
            if (from < 0 || (load[from] <= aim.high() && load[to] >= aim.low())) {
                return;
            }
            long moved = relieve(from, to);
            load[from] -= moved;
            load[to] += moved;
            spent[from] = moved == 0;
        }
    }

    /** Shifts some load in the way that harms delivery least, and says how much. */
    private long relieve(int from, int to) {
        long most = Math.min(Math.min(load[from] - aim.low(), aim.high() - load[to]), load[from] - load[to] - 1);
        long wanted = Math.min(most, (long) Math.ceil(Math.max(load[from] - level, level - load[to])));
        if (wanted <= 0) {
            return 0;
        }
        long moved = shiftBest(from, to, topic -> Math.min(wanted, skew(topic, from, to)));
        if (moved == 0) {
            // Subscribers who have yet to come here can be sent elsewhere for nothing.
            moved = shiftBest(
                    from, to, topic -> 2 * topic.held[from] < topic.quota[from] ? whole(topic, from, most) : 0);
        }
        if (moved == 0) {
            moved = shiftBest(from, to, topic -> whole(topic, from, most));
        }
        if (moved == 0) {
            moved = Math.min(wanted, unnamed.steerableLoad(from));
            unnamed.shift(from, to, moved);
        }
        if (moved == 0) {
            moved = shiftBest(from, to, topic -> topic.home[to] ? Math.min(wanted, topic.quota[from]) : 0);
        }
        if (moved == 0 && load[from] > unitFloor) {
            // The last resort, as it adds a broker to the topic's tree.
            moved = shiftBest(from, to, topic -> Math.min(wanted, topic.quota[from]));
        }
        return moved;
    }

    /** How many subscribers of a distributed topic would even out its shares on these two brokers. */
    private static long skew(TopicLayout topic, int from, int to) {
        boolean uneven =
                topic.distributed() && topic.home[to] && !TopicLayout.near(topic.target(to), topic.target(from));
        return uneven ? Math.min(topic.quota[from], (topic.target(from) - topic.target(to)) / 2) : 0;
    }

    /** Pinned subscribers would stay behind, and that is a split. */
    private static long whole(TopicLayout topic, int from, long most) {
        return !topic.distributed() && topic.pinned[from] == 0 && topic.quota[from] <= most ? topic.quota[from] : 0;
    }

    private long shiftBest(int from, int to, ToLongFunction<TopicLayout> offer) {
        TopicLayout best = null;
        long count = 0;
        for (TopicLayout topic : topics) {
            long offered = offer.applyAsLong(topic);
            if (offered > count) {
                best = topic;
                count = offered;
            }
        }
        if (best != null) {
            best.shift(from, to, count);
        }
        return count;
    }

    /** Gives a topic that balancing once split or skewed its policy's shape back, if the brokers stay even. */
    private boolean restoreShape(TopicLayout topic) {
        int width = topic.decision.width();
        int spread = topic.homes().length;
        if (!topic.distributed() && spread <= width) {
            return false;
        }
        int[] homes = best(width, b -> topic.home[b] ? topic.target(b) : -1);
        long[] quotas = topic.evenQuotas(homes);
        if (spread == width
                && IntStream.range(0, width).allMatch(i -> TopicLayout.near(topic.quota[homes[i]], quotas[i]))) {
            return false;
        }
        long[] after = new long[load.length];
        Arrays.setAll(after, b -> load[b] - topic.quota[b]);
        for (int i = 0; i < width; i++) {
            after[homes[i]] += quotas[i];
        }
        if (brokers()
                .anyMatch(b -> after[b] > Math.max(load[b], aim.high()) || after[b] < Math.min(load[b], aim.low()))) {
            return false;
        }
        count(topic, -1);
        topic.assign(homes, quotas);
        count(topic, 1);
        return true;
    }

    /** The brokers with the highest scores, the emptier first among equals. */
    private int[] best(int howMany, IntToLongFunction score) {
        return brokers()
                .boxed()
                .sorted(Comparator.<Integer>comparingLong(b -> -score.applyAsLong(b))
                        .thenComparingLong(b -> load[b]))
                .limit(howMany)
                .mapToInt(Integer::intValue)
                .toArray();
    }

    private void count(TopicLayout topic, int sign) {
        Arrays.setAll(load, b -> load[b] + sign * topic.quota[b]);
    }

    private IntStream brokers() {
        return IntStream.range(0, load.length);
    }
}
