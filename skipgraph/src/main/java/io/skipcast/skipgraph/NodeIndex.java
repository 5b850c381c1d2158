package io.skipcast.skipgraph;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * This broker's nodes in order. It is a treap in which each subtree knows its tallest node, so that the nearest node
 * linked at a given level is found in logarithmic time however many are only partly linked.
 */
final class NodeIndex {
    private final GraphNode head;
    private @Nullable GraphNode root;
    private long remoteLinkCount;

    NodeIndex(GraphNode head) {
        this.head = head;
    }

    long remoteLinkCount() {
        return remoteLinkCount;
    }

    /** The nearest node before the position that is linked at the level. The head always qualifies. */
    GraphNode before(Position position, int level) {
        return Objects.requireNonNullElse(last(root, position, false, level + 1), head);
    }

    /** The nearest node at or before the position that is linked at level 0. */
    GraphNode atOrBefore(Position position) {
        return Objects.requireNonNullElse(last(root, position, true, 1), head);
    }

    /** The nearest node after the position that is linked at level 0. */
    @Nullable
    GraphNode after(Position position) {
        return first(root, position);
    }

    /** The latest incarnation of the key, linked or not. */
    @Nullable
    GraphNode latest(Key key) {
        GraphNode node = last(root, Position.of(key, head.position.owner(), Long.MAX_VALUE), true, 0);
        return node != null && node.position.key().equals(key) ? node : null;
    }

    GraphNode get(Position position) {
        GraphNode node = last(root, position, true, 0);
        if (node == null || !node.position.equals(position)) {
            throw new IllegalStateException("This broker does not hold " + position);
        }
        return node;
    }

    void add(GraphNode node) {
        root = add(root, node);
    }

    void remove(GraphNode node) {
        root = remove(Objects.requireNonNull(root), node);
    }

    void setLink(GraphNode node, int level, Position link) {
        remoteLinkCount -= node.remoteLinkCount();
        node.setLink(level, link);
        remoteLinkCount += node.remoteLinkCount();
    }

    void addLevels(GraphNode node, List<Position> links) {
        remoteLinkCount -= node.remoteLinkCount();
        for (Position link : links) {
            boolean repeats = node.height() > 0 && link.equals(node.link(node.height() - 1));
            node.addLevel(repeats ? link : withoutCopy(link));
        }
        remoteLinkCount += node.remoteLinkCount();
        refreshPath(root, node);
    }

    void dropLevel(GraphNode node) {
        remoteLinkCount -= node.remoteLinkCount();
        node.dropLevel();
        remoteLinkCount += node.remoteLinkCount();
        refreshPath(root, node);
    }

    /**
     * Takes a leaving node out of the upper levels at which our own previous key links to it. That is most of them, and
     * it spares each a request and its searches. Level 0 is always left.
     */
    void unlinkFromOwnPredecessor(GraphNode node) {
        GraphNode previous = before(node.position, node.height() - 1);
        remoteLinkCount -= node.remoteLinkCount();
        for (int level = node.height() - 1;
                level > 0 && previous.link(level).equals(node.position) && !previous.isFrozenAt(level);
                level--) {
            setLink(previous, level, node.link(level));
            node.dropLevel();
        }
        remoteLinkCount += node.remoteLinkCount();
        refreshPath(root, node);
    }

    /** A link to one of our own keys that came over the wire need not keep a second copy of it. */
    private Position withoutCopy(Position link) {
        GraphNode own = link.owner() == head.position.owner() ? last(root, link, true, 0) : null;
        return own != null && own.position.equals(link) ? own.position : link;
    }

    private static @Nullable GraphNode last(
            @Nullable GraphNode tree, Position limit, boolean inclusive, int minHeight) {
        if (tree == null || tree.tallestInSubtree < minHeight) {
            return null;
        }
        int order = tree.position.compareTo(limit);
        if (order < 0 || (inclusive && order == 0)) {
            GraphNode nearer = last(tree.higher, limit, inclusive, minHeight);
            if (nearer != null) {
                return nearer;
            }
            if (tree.height() >= minHeight) {
                return tree;
            }
        }
        return last(tree.lower, limit, inclusive, minHeight);
    }

    private static @Nullable GraphNode first(@Nullable GraphNode tree, Position limit) {
        if (tree == null || tree.tallestInSubtree == 0) {
            return null;
        }
        if (limit.isBefore(tree.position)) {
            GraphNode nearer = first(tree.lower, limit);
            if (nearer != null) {
                return nearer;
            }
            if (tree.height() > 0) {
                return tree;
            }
        }
        return first(tree.higher, limit);
    }

    private static GraphNode add(@Nullable GraphNode tree, GraphNode node) {
        if (tree == null) {
            return refresh(node);
        }
        if (node.position.isBefore(tree.position)) {
            GraphNode child = add(tree.lower, node);
            tree.lower = child;
            if (outranks(child, tree)) {
                tree.lower = child.higher;
                child.higher = refresh(tree);
                return refresh(child);
            }
        } else {
            GraphNode child = add(tree.higher, node);
            tree.higher = child;
            if (outranks(child, tree)) {
                tree.higher = child.lower;
                child.lower = refresh(tree);
                return refresh(child);
            }
        }
        return refresh(tree);
    }

    private static @Nullable GraphNode remove(GraphNode tree, GraphNode node) {
        if (tree == node) {
            return merge(tree.lower, tree.higher);
        }
        if (node.position.isBefore(tree.position)) {
            tree.lower = remove(Objects.requireNonNull(tree.lower), node);
        } else {
            tree.higher = remove(Objects.requireNonNull(tree.higher), node);
        }
        return refresh(tree);
    }

    private static @Nullable GraphNode merge(@Nullable GraphNode low, @Nullable GraphNode high) {
        if (low == null || high == null) {
            return low == null ? high : low;
        }
        if (outranks(low, high)) {
            low.higher = merge(low.higher, high);
            return refresh(low);
        }
        high.lower = merge(low, high.lower);
        return refresh(high);
    }

    private static void refreshPath(@Nullable GraphNode tree, GraphNode node) {
        if (tree == null) {
            return;
        }
        if (tree != node) {
            refreshPath(node.position.isBefore(tree.position) ? tree.lower : tree.higher, node);
        }
        refresh(tree);
    }

    private static GraphNode refresh(GraphNode tree) {
        tree.tallestInSubtree = (byte) Math.max(tree.height(), Math.max(tallest(tree.lower), tallest(tree.higher)));
        return tree;
    }

    private static int tallest(@Nullable GraphNode tree) {
        return tree == null ? 0 : tree.tallestInSubtree;
    }

    /** Incarnations are unique on a broker, so their hash serves as the treap's random priority. */
    private static boolean outranks(GraphNode node, GraphNode other) {
        return MembershipVector.hash(node.position.incarnation()) > MembershipVector.hash(other.position.incarnation());
    }
}
