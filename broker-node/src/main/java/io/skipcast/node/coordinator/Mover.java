package io.skipcast.node.coordinator;

import io.skipcast.node.membership.Member;
import io.skipcast.node.session.Relocation;
import io.skipcast.node.session.TopicCounts;
import io.skipcast.placement.Plan;
import io.skipcast.placement.TopicPlan;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;

/**
 * Moves this broker's clients towards a plan, at a limited rate. It visits each topic once per plan: first those that the
 * plan names, largest first, and then the others from where it last left off.
 */
final class Mover {
    private static final int TOPICS_PER_TICK = 512;

    /** Unused allowance is kept for no longer than this, so that a new plan does not start with a stampede. */
    private static final long BURST_MILLIS = 100;

    private static final class Order {
        final String topic;
        final String broker;
        int clients;

        Order(String topic, String broker, int clients) {
            this.topic = topic;
            this.broker = broker;
            this.clients = clients;
        }
    }

    private final Member self;
    private final Relocation relocation;
    private final TopicCounts topicCounts;
    private final int movesPerSecond;
    private final Deque<Order> orders = new ArrayDeque<>();
    private Iterator<TopicPlan> named = Collections.emptyIterator();
    private int othersLeft;
    private long lastCountedArrival;
    private double allowance;
    private long tickedAtMillis;

    Mover(Member self, Relocation relocation, int movesPerSecond, long nowMillis) {
        this.self = self;
        this.relocation = relocation;
        this.topicCounts = relocation.topicCounts();
        this.movesPerSecond = movesPerSecond;
        this.tickedAtMillis = nowMillis;
    }

    /** Clients that came after {@code lastArrival} wait for a plan that has counted them: they may be a crowd. */
    void follow(Plan plan, long lastArrival) {
        stop();
        named = plan.topics().iterator();
        othersLeft = topicCounts.topicsWithMovable();
        lastCountedArrival = lastArrival;
    }

    void stop() {
        orders.clear();
        named = Collections.emptyIterator();
        othersLeft = 0;
    }

    void tick(PlacementLookup lookup, long nowMillis) {
        double earned = movesPerSecond * Math.min(BURST_MILLIS, nowMillis - tickedAtMillis) / 1_000.0;
        allowance = allowance % 1 + earned;
        tickedAtMillis = nowMillis;
        int visits = 0;
        while (allowance >= 1 && (!orders.isEmpty() || visits++ < TOPICS_PER_TICK)) {
            if (!orders.isEmpty()) {
                moveOne(orders.removeFirst(), lookup);
            } else if (!visitNext(lookup.plan())) {
                return;
            }
        }
    }

    /** A topic's destinations take turns, so that a plan that is cut short has filled them evenly. */
    private void moveOne(Order order, PlacementLookup lookup) {
        Member to = lookup.open().get(order.broker);
        if (to != null
                && relocation.moveOne(
                        order.topic, request -> ServerReference.of(request, self, to), lastCountedArrival)) {
            allowance--;
            if (--order.clients > 0) {
                orders.add(order);
            }
        }
    }

    /** False once every topic has been visited. */
    private boolean visitNext(Plan plan) {
        if (named.hasNext()) {
            TopicPlan placement = named.next();
            TopicCounts.TopicClients topicClients = topicCounts.find(placement.topic());
            if (topicClients != null) {
                order(topicClients, placement);
            }
            return true;
        }
        TopicCounts.TopicClients topicClients = othersLeft == 0 ? null : topicCounts.nextWithMovable();
        if (topicClients == null) {
            return false;
        }
        othersLeft--;
        if (!plan.names(topicClients.topic())) {
            order(topicClients, plan.placement(topicClients.topic()));
        }
        return true;
    }

    private void order(TopicCounts.TopicClients topicClients, TopicPlan placement) {
        placement
                .moves(self.name(), topicClients.pinned() + topicClients.movable(), topicClients.movable())
                .forEach((broker, clients) -> orders.add(new Order(topicClients.topic(), broker, clients)));
    }
}
