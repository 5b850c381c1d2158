package io.skipcast.skipgraph;

import io.skipcast.skipgraph.GraphNode.State;
import io.skipcast.skipgraph.Messages.Link;
import io.skipcast.skipgraph.Messages.Linked;
import io.skipcast.skipgraph.Messages.Unlink;
import io.skipcast.skipgraph.Messages.Unlinked;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/**
 * Takes this broker's keys into the graph and out of it.
 *
 * <p>Both go a few at a time and in random order. Adjacent keys that leave together wait for each other in a chain.
 * Ascending keys that arrive together all chase the end of the list, at a quadratic cost in messages. So the window
 * of inserts starts small, and widens only while there is a backlog to draw from at random.
 */
final class OwnKeys {
    private static final int MAX_REMOVALS = 16;
    private static final int MIN_INSERT_WINDOW = 8;
    private static final int MAX_INSERT_WINDOW = 1024;

    private final long self;
    private final NodeIndex index;
    private final Mailbox mailbox;
    private final RandomGenerator random;
    private final List<GraphNode> insertBacklog = new ArrayList<>();
    private final List<GraphNode> removalBacklog = new ArrayList<>();
    private final Map<GraphNode, List<Runnable>> awaitingVisibility = new HashMap<>();
    /** The keys that are being linked or unlinked. */
    private final Map<Position, GraphNode> running = new HashMap<>();

    private int insertWindow = MIN_INSERT_WINDOW;
    private int runningInserts;
    private int runningRemovals;
    private int count;
    private long lastIncarnation;

    OwnKeys(long self, NodeIndex index, Mailbox mailbox, RandomGenerator random) {
        this.self = self;
        this.index = index;
        this.mailbox = mailbox;
        this.random = random;
    }

    int count() {
        return count;
    }

    /** A backlog exists only behind running work. */
    boolean isIdle() {
        return runningInserts == 0 && runningRemovals == 0;
    }

    void insert(Key key, Runnable visible) {
        GraphNode node = index.latest(key);
        if (node == null || node.state == State.LEAVING) {
            node = new GraphNode(Position.of(key, self, ++lastIncarnation), State.INSERTING);
            index.add(node);
            insertBacklog.add(node);
            count++;
        } else if (node.hidden) {
            node.hidden = false;
            count++;
        }
        if (node.height() > 0) {
            mailbox.later(visible);
        } else {
            awaitingVisibility
                    .computeIfAbsent(node, unused -> new ArrayList<>(1))
                    .add(visible);
        }
        startInserts();
    }

    void remove(Key key) {
        GraphNode node = index.latest(key);
        if (node == null || node.hidden) {
            return;
        }
        node.hidden = true;
        count--;
        if (node.state == State.LINKED) {
            queueRemoval(node);
        }
    }

    void linked(Linked answer) {
        GraphNode node =
                waitingFor(answer, answer.key(), key -> key.state == State.INSERTING && key.height() == answer.level());
        index.addLevels(node, answer.links());
        mailbox.release(node);
        List<Runnable> callbacks = awaitingVisibility.remove(node);
        if (callbacks != null) {
            callbacks.forEach(mailbox::later);
        }
        if (node.height() < MembershipVector.LEVELS) {
            requestLink(node);
            return;
        }
        node.state = State.LINKED;
        running.remove(node.position);
        if (node.hidden) {
            queueRemoval(node);
        }
        runningInserts--;
        insertWindow = insertBacklog.isEmpty()
                ? Math.max(MIN_INSERT_WINDOW, insertWindow - 1)
                : Math.min(MAX_INSERT_WINDOW, insertWindow + 1);
        startInserts();
    }

    void unlinked(Unlinked answer) {
        GraphNode node = waitingFor(answer, answer.key(), key -> key.isFrozenAt(answer.level()));
        index.dropLevel(node);
        if (node.height() > 0) {
            requestUnlink(node);
            return;
        }
        mailbox.release(node);
        index.remove(node);
        running.remove(node.position);
        runningRemovals--;
        startRemovals();
    }

    private void startInserts() {
        while (runningInserts < insertWindow && !insertBacklog.isEmpty()) {
            GraphNode node = takeAtRandom(insertBacklog);
            running.put(node.position, node);
            runningInserts++;
            requestLink(node);
        }
    }

    private void queueRemoval(GraphNode node) {
        node.state = State.QUEUED;
        removalBacklog.add(node);
        startRemovals();
    }

    private void startRemovals() {
        while (runningRemovals < MAX_REMOVALS && !removalBacklog.isEmpty()) {
            GraphNode node = takeAtRandom(removalBacklog);
            if (node.hidden) {
                node.state = State.LEAVING;
                running.put(node.position, node);
                runningRemovals++;
                requestUnlink(node);
            } else {
                node.state = State.LINKED;
            }
        }
    }

    private void requestLink(GraphNode node) {
        mailbox.send(self, new Link(node.position, node.height()));
    }

    private void requestUnlink(GraphNode node) {
        index.unlinkFromOwnPredecessor(node);
        mailbox.release(node);
        int level = node.height() - 1;
        mailbox.send(self, new Unlink(node.position, level, node.link(level)));
    }

    private GraphNode takeAtRandom(List<GraphNode> nodes) {
        int last = nodes.size() - 1;
        Collections.swap(nodes, random.nextInt(nodes.size()), last);
        return nodes.remove(last);
    }

    private GraphNode waitingFor(SkipGraphMessage answer, Position key, Predicate<GraphNode> fitsAnswer) {
        GraphNode node = running.get(key);
        if (node == null || !fitsAnswer.test(node)) {
            throw new IllegalStateException("No request is waiting for " + answer);
        }
        return node;
    }
}
