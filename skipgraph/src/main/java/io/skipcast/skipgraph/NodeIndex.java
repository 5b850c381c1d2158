package io.skipcast.skipgraph;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * This broker's nodes in order, as a treap under its head. Each subtree knows its tallest node, so the nearest node that
 * is linked at a level is found in logarithmic time however many are only partly linked. A search starts where the last
 * one ended, so keys that come in order cost a few comparisons each.
 */
final class NodeIndex {
    private final GraphNode head;
    private GraphNode finger;
    private long remoteLinkCount;

    NodeIndex(GraphNode head) {
        this.head = head;
        finger = head;
        refresh(head);
    }

    long remoteLinkCount() {
        return remoteLinkCount;
    }

    /** The nearest node before the position that is linked at the level. The head always qualifies. */
    GraphNode before(Position position, int level) {
        GraphNode node = floor(position);
        return node.position.equals(position) ? before(node, level) : atOrBefore(node, level);
    }

    /** The nearest node at or before the position that is linked at level 0. */
    GraphNode atOrBefore(Position position) {
        return atOrBefore(floor(position), 0);
    }

    GraphNode atOrBefore(GraphNode node, int level) {
        return node.height() > level ? node : before(node, level);
    }

    GraphNode before(GraphNode start, int level) {
        GraphNode node = start;
        while (tallest(node.lower) <= level) {
            while (node == parentOf(node).lower) {
                node = parentOf(node);
            }
            node = parentOf(node);
            if (node.height() > level) {
                return node;
            }
        }
        node = Objects.requireNonNull(node.lower);
        while (tallest(node.higher) > level || node.height() <= level) {
            node = Objects.requireNonNull(tallest(node.higher) > level ? node.higher : node.lower);
        }
        return node;
    }

    /** The next node that is linked at level 0. */
    @Nullable
    GraphNode after(GraphNode start) {
        GraphNode node = start;
        while (tallest(node.higher) == 0) {
            while (node.parent != null && node == node.parent.higher) {
                node = node.parent;
            }
            node = node.parent;
            if (node == null || node.height() > 0) {
                return node;
            }
        }
        node = Objects.requireNonNull(node.higher);
        while (tallest(node.lower) > 0 || node.height() == 0) {
            node = Objects.requireNonNull(tallest(node.lower) > 0 ? node.lower : node.higher);
        }
        return node;
    }

    /** The latest incarnation of the key, linked or not. */
    @Nullable
    GraphNode latest(Key key) {
        GraphNode node = floor(Position.of(key, head.position.owner(), Long.MAX_VALUE));
        return node != head && node.position.key().equals(key) ? node : null;
    }

    GraphNode get(Position position) {
        GraphNode node = floor(position);
        if (!node.position.equals(position)) {
            throw new IllegalStateException("This broker does not hold " + position);
        }
        return node;
    }

    /** For a node that is not linked yet. */
    void add(GraphNode node) {
        GraphNode parent = floor(node.position);
        if (parent.higher == null) {
            parent.higher = node;
        } else {
            parent = parent.higher;
            while (parent.lower != null) {
                parent = parent.lower;
            }
            parent.lower = node;
        }
        node.parent = parent;
        while (node.parent != head && outranks(node, parentOf(node))) {
            rotateUp(node);
        }
        finger = node;
    }

    /** For a node that is no longer linked. */
    void remove(GraphNode node) {
        while (node.lower != null && node.higher != null) {
            rotateUp(outranks(node.lower, node.higher) ? node.lower : node.higher);
        }
        finger = parentOf(node);
        replaceChild(finger, node, node.lower == null ? node.higher : node.lower);
    }

    /** Changes the links from one level up to but not including another. */
    void setLinks(GraphNode node, int fromLevel, int toLevel, Position link) {
        remoteLinkCount -= node.remoteLinkCount();
        node.setLinks(fromLevel, toLevel, link);
        remoteLinkCount += node.remoteLinkCount();
    }

    void addLevels(GraphNode node, List<Position> links) {
        remoteLinkCount -= node.remoteLinkCount();
        for (int from = 0, to = 1; from < links.size(); to++) {
            if (to == links.size() || !links.get(to).equals(links.get(from))) {
                node.addLevels(to - from, withoutCopy(links.get(from)));
                from = to;
            }
        }
        remoteLinkCount += node.remoteLinkCount();
        refreshUpwards(node);
    }

    void dropLevel(GraphNode node) {
        remoteLinkCount -= node.remoteLinkCount();
        node.dropLevel();
        remoteLinkCount += node.remoteLinkCount();
        refreshUpwards(node);
    }

    /**
     * Takes a leaving node out of the upper levels at which our own previous key links to it. That is most of them, and
     * it spares each a request and its searches. Level 0 is always left.
     */
    void unlinkFromOwnPredecessor(GraphNode node) {
        GraphNode previous = before(node, node.height() - 1);
        remoteLinkCount -= node.remoteLinkCount();
        int top = node.height();
        for (int level = top - 1;
                level > 0 && previous.link(level).equals(node.position) && !previous.isFrozenAt(level);
                level--) {
            node.dropLevel();
        }
        for (int level = node.height(); level < top; level = node.endOfLink(level)) {
            setLinks(previous, level, Math.min(top, node.endOfLink(level)), node.link(level));
        }
        remoteLinkCount += node.remoteLinkCount();
        refreshUpwards(node);
    }

    /** A link to one of our own keys that came over the wire need not keep a second copy of it. */
    private Position withoutCopy(Position link) {
        if (link.owner() != head.position.owner()) {
            return link;
        }
        Position own = floor(link).position;
        return own.equals(link) ? own : link;
    }

    /** The last node at or before the position, linked or not. */
    private GraphNode floor(Position position) {
        GraphNode found = head;
        GraphNode top = finger;
        boolean leftwards = top.isAfter(position);
        // Climbs until an ancestor lies beyond the position. Only those on that side need comparing.
        for (GraphNode node = top; node.parent != null; node = node.parent) {
            if ((node == node.parent.higher) == leftwards) {
                if (node.parent.isAfter(position) != leftwards) {
                    found = node.parent;
                    break;
                }
                top = node.parent;
            }
        }
        found = leftwards ? found : top;
        for (GraphNode node = leftwards ? top.lower : top.higher; node != null; ) {
            if (node.isAfter(position)) {
                node = node.lower;
            } else {
                found = node;
                node = node.higher;
            }
        }
        finger = found;
        return found;
    }

    private static void rotateUp(GraphNode node) {
        GraphNode parent = parentOf(node);
        replaceChild(parentOf(parent), parent, node);
        if (node == parent.lower) {
            replaceChild(parent, node, node.higher);
            node.higher = parent;
        } else {
            replaceChild(parent, node, node.lower);
            node.lower = parent;
        }
        parent.parent = node;
        refresh(parent);
        refresh(node);
    }

    private static void replaceChild(GraphNode parent, GraphNode child, @Nullable GraphNode replacement) {
        if (parent.lower == child) {
            parent.lower = replacement;
        } else {
            parent.higher = replacement;
        }
        if (replacement != null) {
            replacement.parent = parent;
        }
    }

    private static void refreshUpwards(GraphNode changed) {
        GraphNode node = changed;
        while (node != null && refresh(node)) {
            node = node.parent;
        }
    }

    /** False if the subtree is as tall as it was. */
    private static boolean refresh(GraphNode tree) {
        int before = tree.tallestInSubtree;
        tree.tallestInSubtree = (byte) Math.max(tree.height(), Math.max(tallest(tree.lower), tallest(tree.higher)));
        return tree.tallestInSubtree != before;
    }

    private static int tallest(@Nullable GraphNode tree) {
        return tree == null ? 0 : tree.tallestInSubtree;
    }

    private static GraphNode parentOf(GraphNode node) {
        return Objects.requireNonNull(node.parent, "only the head has no parent");
    }

    /** Incarnations are unique on a broker, so their hash serves as the treap's random priority. */
    private static boolean outranks(GraphNode node, GraphNode other) {
        return MembershipVector.hash(node.position.incarnation()) > MembershipVector.hash(other.position.incarnation());
    }
}
