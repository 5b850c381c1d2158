package io.skipcast.skipgraph;

import io.skipcast.skipgraph.GraphNode.State;
import io.skipcast.skipgraph.Messages.Link;
import io.skipcast.skipgraph.Messages.Linked;
import io.skipcast.skipgraph.Messages.Unlink;
import io.skipcast.skipgraph.Messages.Unlinked;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes this broker's keys into the graph and out of it.
 *
 * <p>Keys enter in waves, highest first. Neighbours then all land in one gap, each in front of the last, whereas in
 * ascending order they would chase each other at a quadratic cost in messages. They leave a few at a time and in random
 * order, because adjacent keys that leave together wait for each other in a chain.
 */
final class OwnKeys {
    private static final int MIN_REMOVAL_WINDOW = 16;
    private static final int MAX_REMOVAL_WINDOW = 256;

    /** With one in this many leaving at a time, few neighbours meet. */
    private static final int BACKLOG_PER_REMOVAL = 64;

    private static final int MAX_WAVE = 2_048;

    /** The next wave starts once fewer inserts than this are running. Meanwhile it grows. */
    private static final int FEW_INSERTS = 8;

    private static final Comparator<GraphNode> HIGHEST_FIRST = (one, other) -> other.position.compareTo(one.position);

    private final long self;
    private final NodeIndex index;
    private final Gaps gaps;
    private final Mailbox mailbox;
    private final RandomGenerator random;
    private final Queue<GraphNode> insertBacklog = new ArrayDeque<>();
    private final List<GraphNode> removalBacklog = new ArrayList<>();
    private final Map<Position, GraphNode> leaving = new HashMap<>();

    private int runningInserts;
    private int count;
    private long lastIncarnation;

    /** Counts the keys of one call down to its callback. */
    private final class Awaited implements Runnable {
        private final Runnable visible;
        int left = 1;

        Awaited(Runnable visible) {
            this.visible = visible;
        }

        @Override
        public void run() {
            if (--left == 0) {
                mailbox.later(visible);
            }
        }
    }

    OwnKeys(long self, NodeIndex index, Gaps gaps, Mailbox mailbox, RandomGenerator random) {
        this.self = self;
        this.index = index;
        this.gaps = gaps;
        this.mailbox = mailbox;
        this.random = random;
    }

    int count() {
        return count;
    }

    /** A backlog exists only behind running work. */
    boolean isIdle() {
        return runningInserts == 0 && leaving.isEmpty();
    }

    void insert(List<Key> keys, Runnable visible) {
        Awaited awaited = new Awaited(visible);
        List<Runnable> onlyThis = List.of(awaited);
        for (Key key : keys) {
            GraphNode node = hold(key);
            if (node.height() == 0) {
                awaited.left++;
                node.awaitingVisibility = node.awaitingVisibility.isEmpty()
                        ? onlyThis
                        : Stream.concat(node.awaitingVisibility.stream(), onlyThis.stream())
                                .toList();
            }
        }
        awaited.run();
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
        GraphNode node = waitingFor(
                answer, index.get(answer.key()), key -> key.state == State.INSERTING && key.height() == answer.level());
        index.addLevels(node, answer.links());
        mailbox.release(node);
        node.awaitingVisibility.forEach(Runnable::run);
        node.awaitingVisibility = List.of();
        if (node.height() < MembershipVector.LEVELS) {
            requestLink(node);
            return;
        }
        node.state = State.LINKED;
        if (node.hidden) {
            queueRemoval(node);
        }
        runningInserts--;
        startInserts();
    }

    void unlinked(Unlinked answer) {
        GraphNode node = waitingFor(answer, leaving.get(answer.key()), key -> key.isFrozenAt(answer.level()));
        index.dropLevel(node);
        if (node.height() > 0) {
            requestUnlink(node);
            return;
        }
        mailbox.release(node);
        index.remove(node);
        leaving.remove(node.position);
        startRemovals();
    }

    /** The key's node, which is made or revived if need be. */
    private GraphNode hold(Key key) {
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
        return node;
    }

    private void startInserts() {
        if (runningInserts >= FEW_INSERTS || insertBacklog.isEmpty()) {
            return;
        }
        List<GraphNode> wave = new ArrayList<>();
        while (wave.size() < MAX_WAVE && !insertBacklog.isEmpty()) {
            wave.add(insertBacklog.remove());
        }
        wave.sort(HIGHEST_FIRST);
        runningInserts += wave.size();
        wave.forEach(this::requestLink);
    }

    private void queueRemoval(GraphNode node) {
        node.state = State.QUEUED;
        removalBacklog.add(node);
        startRemovals();
    }

    private void startRemovals() {
        int window =
                Math.max(MIN_REMOVAL_WINDOW, Math.min(MAX_REMOVAL_WINDOW, removalBacklog.size() / BACKLOG_PER_REMOVAL));
        while (leaving.size() < window && !removalBacklog.isEmpty()) {
            GraphNode node = takeAtRandom(removalBacklog);
            if (node.hidden) {
                node.state = State.LEAVING;
                leaving.put(node.position, node);
                requestUnlink(node);
            } else {
                node.state = State.LINKED;
            }
        }
    }

    private void requestLink(GraphNode node) {
        gaps.link(new Link(node.position, node.height()), index.before(node, node.height()));
    }

    private void requestUnlink(GraphNode node) {
        index.unlinkFromOwnPredecessor(node);
        mailbox.release(node);
        int level = node.height() - 1;
        gaps.unlink(new Unlink(node.position, level, node.link(level)), index.before(node, level));
    }

    private GraphNode takeAtRandom(List<GraphNode> nodes) {
        int last = nodes.size() - 1;
        Collections.swap(nodes, random.nextInt(nodes.size()), last);
        return nodes.remove(last);
    }

    private static GraphNode waitingFor(
            SkipGraphMessage answer, @Nullable GraphNode node, Predicate<GraphNode> fitsAnswer) {
        if (node == null || !fitsAnswer.test(node)) {
            throw new IllegalStateException("No request is waiting for " + answer);
        }
        return node;
    }
}
