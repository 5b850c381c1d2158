package io.skipcast.benchmarks.network;

import java.util.function.Predicate;

/** Which ways between brokers are cut just now. Every {@link Relay} obeys it. */
public final class LinkCuts {
    private Predicate<Way> cut = way -> false;

    public synchronized void cut(Predicate<Way> ways) {
        cut = ways;
        notifyAll();
    }

    public void heal() {
        cut(way -> false);
    }

    synchronized boolean isCut(Way way) {
        return cut.test(way);
    }

    synchronized void awaitOpen(Way way) throws InterruptedException {
        while (cut.test(way)) {
            wait();
        }
    }
}
