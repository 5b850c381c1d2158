package io.skipcast.benchmarks.faults;

import java.util.function.Predicate;

/** Which ways between brokers are cut just now. Every {@link Relay} obeys it. */
final class LinkCuts {
    /** One direction of the connections between two brokers, on the link port or on the cluster port. */
    record Way(String from, String to, boolean linkPort) {
        Way back() {
            return new Way(to, from, linkPort);
        }
    }

    private Predicate<Way> cut = way -> false;

    synchronized void cut(Predicate<Way> ways) {
        cut = ways;
        notifyAll();
    }

    void heal() {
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
