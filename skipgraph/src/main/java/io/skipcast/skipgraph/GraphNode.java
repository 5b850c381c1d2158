package io.skipcast.skipgraph;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One of this broker's keys, with its right link at each level. At each level it owns the gap up to that link: only
 * this broker changes the link, or says what the gap holds.
 */
final class GraphNode {
    /** A key goes through these in order, except that a revived one goes back from QUEUED to LINKED. */
    enum State {
        /** Waiting for its turn to insert, or gaining levels from the bottom up. */
        INSERTING,
        LINKED,
        /** Waiting for its turn to leave. */
        QUEUED,
        /** Losing levels from the top down. The link at its top level is frozen. */
        LEAVING
    }

    private static final Position[] NO_LINKS = {};

    final Position position;
    State state;
    boolean hidden;

    // These belong to NodeIndex. Keeping them here saves an object per key.
    @Nullable
    GraphNode lower;

    @Nullable
    GraphNode higher;

    byte tallestInSubtree;

    private byte height;

    /** The last element stands for all levels above it too, since the upper links all lead to our own next key. */
    private Position[] links = NO_LINKS;

    GraphNode(Position position, State state) {
        this.position = position;
        this.state = state;
    }

    /** The node is linked at the levels below this. */
    int height() {
        return height;
    }

    /** No level above this one has a different link. */
    int topDistinctLevel() {
        return Math.min(height, links.length) - 1;
    }

    Position link(int level) {
        return links[Math.min(level, links.length - 1)];
    }

    boolean isFrozenAt(int level) {
        return state == State.LEAVING && level == height - 1;
    }

    /** Whether an insert or a removal of {@code target}, which lies after this node, is this node's to carry out. */
    boolean gapReaches(Position target, int level) {
        return !link(level).isBefore(target);
    }

    void addLevel(Position link) {
        setLink(height++, link);
    }

    void dropLevel() {
        height--;
    }

    void setLink(int level, Position link) {
        Position[] all = new Position[Math.min(height, Math.max(links.length, level + 2))];
        for (int i = 0; i < all.length; i++) {
            Position next = i == level ? link : link(i);
            all[i] = i > 0 && next.equals(all[i - 1]) ? all[i - 1] : next; // Equal links share one object.
        }
        int length = all.length;
        while (length > 1 && all[length - 1] == all[length - 2]) {
            length--;
        }
        links = length == all.length ? all : Arrays.copyOf(all, length);
    }

    /** How many keys of other brokers this key links to. A head counts none. */
    int remoteLinkCount() {
        if (position.kind() == Position.Kind.HEAD) {
            return 0;
        }
        int count = 0;
        for (int level = topDistinctLevel(); level >= 0; level--) {
            Position link = links[level];
            boolean remote = link.kind() == Position.Kind.KEY && link.owner() != position.owner();
            if (remote && (level == 0 || !link.equals(links[level - 1]))) {
                count++;
            }
        }
        return count;
    }
}
