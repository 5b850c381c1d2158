package io.skipcast.node.routing.interest;

import io.skipcast.node.model.Filter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Where a topic's messages go. Brokers are given by their place in the view, in order.
 *
 * @param brokers the other brokers with an ordinary subscriber
 */
public record Route(int[] brokers, List<Group> groups) {
    private static final int[] NONE = {};
    public static final Route NOWHERE = new Route(NONE, List.of());

    /** Most routes lead to one broker. Shared, they stay in the processor's cache however many topics there are. */
    private static final Route[] TO_ONE_BROKER = IntStream.range(0, 64)
            .mapToObj(place -> new Route(new int[] {place}, List.of()))
            .toArray(Route[]::new);

    /** One broker's subscriber key. */
    record Holder(Interest interest, int broker) {}

    /** A shared subscription, the brokers that have a member of it, and those that have one online. */
    public record Group(Filter filter, int[] members, int[] online) {
        /** The brokers to choose from. */
        public int[] brokers() {
            return online.length > 0 ? online : members;
        }
    }

    /** No two of the routes may have the same group, as is so for those of different patterns. */
    static Route union(List<Route> routes) {
        if (routes.size() <= 1) {
            return routes.isEmpty() ? NOWHERE : routes.get(0);
        }
        BitSet places = new BitSet();
        List<Group> groups = new ArrayList<>();
        for (Route route : routes) {
            for (int place : route.brokers) {
                places.set(place);
            }
            groups.addAll(route.groups);
        }
        int[] brokers = new int[places.cardinality()];
        for (int i = 0, place = places.nextSetBit(0); place >= 0; place = places.nextSetBit(place + 1)) {
            brokers[i++] = place;
        }
        return new Route(brokers, groups);
    }

    boolean isEmpty() {
        return brokers.length == 0 && groups.isEmpty();
    }

    boolean has(Holder holder) {
        return Arrays.binarySearch(placesOf(holder.interest), holder.broker) >= 0;
    }

    Route with(Holder holder) {
        int[] before = placesOf(holder.interest);
        int[] places = Arrays.copyOf(before, before.length + 1);
        places[before.length] = holder.broker;
        Arrays.sort(places);
        return replacing(holder.interest, places);
    }

    Route without(Holder holder) {
        int[] places = IntStream.of(placesOf(holder.interest))
                .filter(place -> place != holder.broker)
                .toArray();
        return replacing(holder.interest, places);
    }

    private int[] placesOf(Interest interest) {
        if (!interest.filter().shared()) {
            return brokers;
        }
        Group group = groupOf(interest.filter());
        return interest.online() ? group.online : group.members;
    }

    private Route replacing(Interest interest, int[] places) {
        if (!interest.filter().shared()) {
            return of(places, groups);
        }
        Group old = groupOf(interest.filter());
        Group group = interest.online()
                ? new Group(old.filter, old.members, places)
                : new Group(old.filter, places, old.online);
        List<Group> all = new ArrayList<>(groups);
        all.remove(old);
        if (group.brokers().length > 0) {
            all.add(group);
        }
        return of(brokers, List.copyOf(all));
    }

    private Group groupOf(Filter filter) {
        return groups.stream()
                .filter(group -> group.filter.equals(filter))
                .findFirst()
                .orElse(new Group(filter, NONE, NONE));
    }

    private static Route of(int[] brokers, List<Group> groups) {
        boolean toOne = brokers.length == 1 && brokers[0] < TO_ONE_BROKER.length && groups.isEmpty();
        return toOne ? TO_ONE_BROKER[brokers[0]] : new Route(brokers, groups);
    }
}
