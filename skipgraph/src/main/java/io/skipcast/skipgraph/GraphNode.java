package io.skipcast.skipgraph;

import java.util.Arrays;
import java.util.List;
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

    /** What runs once it is linked at level 0. */
    List<Runnable> awaitingVisibility = List.of();

    // These belong to NodeIndex. Keeping them here saves an object per key.
    @Nullable
    GraphNode parent;

    @Nullable
    GraphNode lower;

    @Nullable
    GraphNode higher;

    byte tallestInSubtree;

    /** Kept here as well, because the way through {@link #position} costs each step of a search two more cache misses. */
    private final byte[] keyBytes;

    private byte height;

    /** The last element stands for all levels above it too, since the upper links all lead to our own next key. */
    private Position[] links = NO_LINKS;

    GraphNode(Position position, State state) {
        this.position = position;
        this.state = state;
        keyBytes = position.key().array();
    }

    boolean isAfter(Position other) {
        int order = other.kind() == Position.Kind.KEY
                ? Arrays.compareUnsigned(keyBytes, other.key().array())
                : 0;
        return order == 0 ? other.isBefore(position) : order > 0;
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

    /** The first level above this one at which the link may be another. */
    int endOfLink(int level) {
        return level < links.length - 1 ? level + 1 : MembershipVector.LEVELS;
    }

    /** The links can change at the levels below this. */
    int unfrozenHeight() {
        return state == State.LEAVING ? height - 1 : height;
    }

    boolean isFrozenAt(int level) {
        return state == State.LEAVING && level == height - 1;
    }

    /** Whether an insert or a removal of {@code target}, which lies after this node, is this node's to carry out. */
    boolean gapReaches(Position target, int level) {
        return !link(level).isBefore(target);
    }

    void addLevels(int count, Position link) {
        height += (byte) count;
        setLinks(height - count, height, link);
    }

    void dropLevel() {
        height--;
    }

    void setLinks(int fromLevel, int toLevel, Position link) {
        Position[] all = new Position[toLevel == height ? fromLevel + 1 : Math.max(topDistinctLevel(), toLevel) + 1];
        for (int i = 0; i < all.length; i++) {
            Position next = i >= fromLevel && i < toLevel ? link : link(i);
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
