package io.skipcast.benchmarks.network;

/** One direction of the connections between two brokers, on the link port or on the cluster port. */
public record Way(String from, String to, boolean linkPort) {
    public Way back() {
        return new Way(to, from, linkPort);
    }
}
