package io.skipcast.node.sim;

import io.skipcast.node.rpc.Clock;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** Virtual time, and the one random source of a simulation. */
public final class Scheduler implements Clock {
    private static final long EPOCH_MILLIS = 1_700_000_000_000L;

    private record Event(long nanos, long order, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return nanos == other.nanos ? Long.compare(order, other.order) : Long.compare(nanos, other.nanos);
        }
    }

    public final Random random;
    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private long nanos;
    private long order;

    Scheduler(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    @Override
    public long nanos() {
        return nanos;
    }

    @Override
    public long epochMillis() {
        return EPOCH_MILLIS + millis();
    }

    public void after(double millis, Runnable action) {
        at(nanos + (long) (millis * 1e6), action);
    }

    public void runFor(double millis) {
        runUntil(() -> false, millis);
    }

    /** Looks at the condition every 10 ms of virtual time. False if it did not come true in time. */
    public boolean runUntil(BooleanSupplier condition, double limitMillis) {
        long end = nanos + (long) (limitMillis * 1e6);
        while (!condition.getAsBoolean()) {
            if (nanos >= end) {
                return false;
            }
            long stop = Math.min(end, nanos + 10_000_000);
            while (!events.isEmpty() && events.peek().nanos <= stop) {
                Event event = events.poll();
                nanos = event.nanos;
                event.action.run();
            }
            nanos = stop;
        }
        return true;
    }

    /** Mostly short, with a tail up to {@code maxMillis}. */
    double delay(double maxMillis) {
        double x = random.nextDouble();
        return maxMillis * (0.01 + 0.99 * x * x * x);
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    <T> T pick(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }

    private void at(long when, Runnable action) {
        events.add(new Event(when, order++, action));
    }

    /** Delays what passes through it, and keeps the order. */
    final class Pipe {
        private final double maxMillis;
        private long lastNanos;

        Pipe(double maxMillis) {
            this.maxMillis = maxMillis;
        }

        Pipe holdUntil(long millis) {
            lastNanos = Math.max(lastNanos, millis * 1_000_000);
            return this;
        }

        void send(Runnable arrival) {
            lastNanos = Math.max(lastNanos, nanos + (long) (delay(maxMillis) * 1e6));
            at(lastNanos, arrival);
        }
    }
}
