package io.skipcast.skipgraph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/**
 * The work that a graph has still to do. Sends and callbacks run from here, one at a time and between steps of the
 * protocol, so code that calls back in finds a consistent graph and does not deepen the stack.
 */
final class Mailbox {
    private final long self;
    private final SkipGraph.Effects effects;
    private final Handler handler;
    private final Queue<Runnable> work = new ArrayDeque<>();
    private final Map<GraphNode, List<SkipGraphMessage>> parked = new HashMap<>();
    private boolean draining;

    interface Handler {
        void handle(long from, SkipGraphMessage message);
    }

    Mailbox(long self, SkipGraph.Effects effects, Handler handler) {
        this.self = self;
        this.effects = effects;
        this.handler = handler;
    }

    void later(Runnable task) {
        work.add(task);
    }

    void accept(long from, SkipGraphMessage message) {
        later(() -> handler.handle(from, message));
    }

    void send(long to, SkipGraphMessage message) {
        if (to == self) {
            accept(self, message);
        } else {
            later(() -> effects.send(to, message));
        }
    }

    /** Holds a message until the node gains or loses a level. */
    void park(GraphNode node, SkipGraphMessage message) {
        parked.computeIfAbsent(node, unused -> new ArrayList<>()).add(message);
    }

    /** Routes anew what the node had parked. */
    void release(GraphNode node) {
        List<SkipGraphMessage> messages = parked.isEmpty() ? null : parked.remove(node);
        if (messages != null) {
            messages.forEach(message -> accept(self, message));
        }
    }

    boolean isEmpty() {
        return work.isEmpty() && parked.isEmpty();
    }

    /** Runs all work, unless a caller further up the stack is doing so. A task that throws strands no other. */
    void drain() {
        if (draining) {
            return;
        }
        draining = true;
        RuntimeException failure = null;
        try {
            for (Runnable task = work.poll(); task != null; task = work.poll()) {
                try {
                    task.run();
                } catch (RuntimeException e) {
                    if (failure == null) {
                        failure = e;
                    } else if (failure != e) {
                        failure.addSuppressed(e);
                    }
                }
            }
        } finally {
            draining = false;
        }
        if (failure != null) {
            throw failure;
        }
    }
}
