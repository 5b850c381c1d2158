package io.skipcast.skipgraph;

import io.skipcast.skipgraph.Messages.Link;
import io.skipcast.skipgraph.Messages.Linked;
import io.skipcast.skipgraph.Messages.Unlink;
import io.skipcast.skipgraph.Messages.Unlinked;
import java.util.ArrayList;
import java.util.List;

/**
 * Routes requests to link and unlink keys, and carries out those that land in this broker's gaps. A parked request
 * only ever waits for a key before its own, so waits cannot form a cycle.
 */
final class Gaps {
    private final long self;
    private final NodeIndex index;
    private final Mailbox mailbox;

    Gaps(long self, NodeIndex index, Mailbox mailbox) {
        this.self = self;
        this.index = index;
        this.mailbox = mailbox;
    }

    void link(Link request) {
        link(request, index.before(request.key(), request.level()));
    }

    /** Links the key at as many levels in a row as have their gap here, which saves a round trip for each. */
    void link(Link request, GraphNode nearest) {
        Position key = request.key();
        int level = request.level();
        if (!canChange(nearest, key, level)) {
            passOn(request, nearest, key, level);
            return;
        }
        List<Position> oldLinks = new ArrayList<>(MembershipVector.LEVELS - level);
        int sharedLevels = MembershipVector.sharedLevels(self, key.owner());
        GraphNode node = nearest;
        do {
            int end = Math.min(sharedLevels, Math.min(node.unfrozenHeight(), node.endOfLink(level)));
            for (int same = level; same < end; same++) {
                oldLinks.add(node.link(level));
            }
            index.setLinks(node, level, end, key);
            level = end;
            node = level < sharedLevels ? index.atOrBefore(node, level) : null;
        } while (node != null && canChange(node, key, level));
        mailbox.send(key.owner(), new Linked(key, request.level(), oldLinks));
    }

    void unlink(Unlink request) {
        unlink(request, index.before(request.key(), request.level()));
    }

    void unlink(Unlink request, GraphNode node) {
        Position key = request.key();
        if (canChange(node, key, request.level())) {
            index.setLinks(node, request.level(), request.level() + 1, request.link());
            mailbox.send(key.owner(), new Unlinked(key, request.level()));
        } else {
            passOn(request, node, key, request.level());
        }
    }

    /**
     * The node to wait for when our nearest node links to a nearer key of our own. Either that link is frozen and out
     * of date, or the nearer key is linked and the answer that says so is still on its way.
     */
    GraphNode awaitedFor(GraphNode nearest, Position ownLink) {
        return nearest.state == GraphNode.State.LEAVING ? nearest : index.get(ownLink);
    }

    private static boolean canChange(GraphNode node, Position key, int level) {
        return node.gapReaches(key, level) && !node.isFrozenAt(level);
    }

    private void passOn(SkipGraphMessage request, GraphNode node, Position key, int level) {
        if (node.gapReaches(key, level)) {
            mailbox.park(node, request);
            return;
        }
        int highest = Math.max(level, node.topDistinctLevel());
        while (node.gapReaches(key, highest)) {
            highest--;
        }
        Position next = node.link(highest);
        if (next.owner() == self) {
            mailbox.park(awaitedFor(node, next), request);
        } else {
            mailbox.send(next.owner(), request);
        }
    }
}
