package io.skipcast.broker.internal.routing;

import io.skipcast.broker.internal.message.Filter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Where a topic's messages go. Brokers are given by their place in the view.
 *
 * @param brokers the other brokers with an ordinary subscriber, in order
 */
record Route(int[] brokers, List<Group> groups) {
    static final Route NOWHERE = new Route(new int[0], List.of());

    /** One broker's subscriber key. */
    record Holder(Interest interest, int broker) {}

    /** A shared subscription, and the brokers to choose from: those with a member online, if there are any. */
    record Group(Filter filter, int[] brokers) {}

    static Route of(List<Holder> holders) {
        if (holders.isEmpty()) {
            return NOWHERE;
        }
        Map<Filter, List<Holder>> shared = new LinkedHashMap<>();
        List<Holder> ordinary = new ArrayList<>(holders.size());
        for (Holder holder : holders) {
            Filter filter = holder.interest.filter();
            (filter.shared() ? shared.computeIfAbsent(filter, unused -> new ArrayList<>()) : ordinary).add(holder);
        }
        List<Group> groups = new ArrayList<>(shared.size());
        shared.forEach((filter, members) -> {
            List<Holder> online =
                    members.stream().filter(holder -> holder.interest.online()).toList();
            groups.add(new Group(filter, brokers(online.isEmpty() ? members : online)));
        });
        return new Route(brokers(ordinary), List.copyOf(groups));
    }

    private static int[] brokers(List<Holder> holders) {
        BitSet places = new BitSet();
        holders.forEach(holder -> places.set(holder.broker));
        int[] brokers = new int[places.cardinality()];
        for (int i = 0, place = places.nextSetBit(0); place >= 0; place = places.nextSetBit(place + 1)) {
            brokers[i++] = place;
        }
        return brokers;
    }
}
