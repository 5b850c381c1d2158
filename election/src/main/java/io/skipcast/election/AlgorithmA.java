package io.skipcast.election;

import static io.skipcast.election.ElectionMessage.NONE;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * One node's part in one run of Ohto and Ibaraki's Algorithm A. Every node learns the whole graph as early as any
 * algorithm could tell it, and the largest id leads.
 *
 * <p>The graph must be connected and stay fixed, ids must be unique, and links must be lossless and FIFO. An instance
 * belongs to one thread.
 */
public final class AlgorithmA {
    /** The node's links, numbered from 0. */
    @FunctionalInterface
    public interface Ports {
        /** Queues the message. It must not call back into the sender. */
        void send(int port, ElectionMessage message);
    }

    private final long id;
    private final int degree;
    private final Ports ports;

    private final NavigableMap<Long, Set<Long>> neighbours = new TreeMap<>();
    private final Map<Long, Integer> degrees = new HashMap<>();
    private final Set<Long> incomplete = new TreeSet<>();
    private boolean started;
    private int edgeCount;
    private long messagesSent;

    public AlgorithmA(long id, int degree, Ports ports) {
        if (degree < 0) {
            throw new IllegalArgumentException("degree must not be negative: " + degree);
        }
        this.id = id;
        this.degree = degree;
        this.ports = ports;
        degrees.put(id, degree);
        reviewCompleteness(id);
    }

    /** Greets every neighbour. Does nothing if a message or an earlier call has started this node. */
    public void start() {
        if (started) {
            return;
        }
        started = true;
        for (int port = 0; port < degree; port++) {
            send(port, new ElectionMessage(id, port, degree, OptionalLong.empty()));
        }
    }

    /** @throws IllegalArgumentException if this node could not get that message there; nothing changes then */
    public void receive(int port, ElectionMessage message) {
        long node = message.node();
        long neighbour = message.neighbour().orElse(id);
        requirePossible(port, message, neighbour);
        start();
        if (finished() || neighboursOf(node).contains(neighbour)) {
            return;
        }
        learn(node, message.degree(), neighbour);
        if (node == id) {
            // Our neighbours have had our degree, and the one behind this port made the message.
            passOn(new ElectionMessage(id, NONE, NONE, message.neighbour()), port, message.port());
        } else {
            passOn(new ElectionMessage(node, message.port(), message.degree(), OptionalLong.of(neighbour)), port, NONE);
        }
    }

    /** Whether this node knows the whole graph. A node of degree 0 does from the start. */
    public boolean finished() {
        return incomplete.isEmpty();
    }

    /**
     * The largest id in the graph.
     *
     * @throws IllegalStateException until {@link #finished}
     */
    public long leader() {
        if (!finished()) {
            throw new IllegalStateException("the election still waits for the edges of " + incomplete);
        }
        return neighbours.lastKey();
    }

    /** A snapshot of the nodes known so far, each with its known neighbours. */
    public Map<Long, Set<Long>> graph() {
        Map<Long, Set<Long>> copy = new TreeMap<>();
        neighbours.forEach((node, adjacent) -> copy.put(node, snapshot(adjacent)));
        return Collections.unmodifiableMap(copy);
    }

    /** A snapshot of the known nodes, this one included, that have edges still unknown. */
    public Set<Long> waitingFor() {
        return snapshot(incomplete);
    }

    public int nodeCount() {
        return neighbours.size();
    }

    public int edgeCount() {
        return edgeCount;
    }

    public long messagesSent() {
        return messagesSent;
    }

    private void requirePossible(int port, ElectionMessage message, long neighbour) {
        if (port < 0 || port >= degree) {
            throw new IllegalArgumentException("a node of degree " + degree + " has no port " + port);
        }
        if (message.node() == neighbour) {
            throw new IllegalArgumentException("the node behind port " + port + " has our id, " + id);
        }
        Integer known = degrees.get(message.node());
        if (known != null && message.degree() != NONE && message.degree() != known) {
            throw new IllegalArgumentException(
                    "node " + message.node() + " has degree " + known + ", not " + message.degree());
        }
    }

    private void learn(long node, int nodeDegree, long neighbour) {
        // Step 1(c)(i) of the paper assigns here. It must add: the node may have been heard of by another path.
        neighboursOf(node).add(neighbour);
        neighboursOf(neighbour).add(node);
        edgeCount++;
        if (nodeDegree != NONE) {
            degrees.put(node, nodeDegree);
        }
        reviewCompleteness(node);
        reviewCompleteness(neighbour);
    }

    private void reviewCompleteness(long node) {
        if (neighboursOf(node).size() == degrees.getOrDefault(node, NONE)) {
            incomplete.remove(node);
        } else {
            incomplete.add(node);
        }
    }

    private Set<Long> neighboursOf(long node) {
        return neighbours.computeIfAbsent(node, unknown -> new TreeSet<>());
    }

    private void passOn(ElectionMessage message, int arrivalPort, int skippedPort) {
        for (int port = 0; port < degree; port++) {
            if (port != arrivalPort && port != skippedPort) {
                send(port, message);
            }
        }
    }

    private void send(int port, ElectionMessage message) {
        messagesSent++;
        ports.send(port, message);
    }

    private static Set<Long> snapshot(Set<Long> ids) {
        return Collections.unmodifiableSet(new TreeSet<>(ids));
    }
}
