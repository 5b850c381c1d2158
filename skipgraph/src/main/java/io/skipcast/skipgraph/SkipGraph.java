package io.skipcast.skipgraph;

import io.skipcast.skipgraph.Messages.Answer;
import io.skipcast.skipgraph.Messages.Link;
import io.skipcast.skipgraph.Messages.Linked;
import io.skipcast.skipgraph.Messages.Multicast;
import io.skipcast.skipgraph.Messages.Query;
import io.skipcast.skipgraph.Messages.Scan;
import io.skipcast.skipgraph.Messages.Unlink;
import io.skipcast.skipgraph.Messages.Unlinked;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * One broker's part of a Multi-key Skip Graph: its own keys and their links, and nothing else.
 *
 * <p>Use it from one thread. Callbacks and effects may run before the call that caused them returns, and may call back
 * in. If one throws, the graph finishes its other work and the outermost call rethrows.
 *
 * <p>The transport must be lossless and FIFO between each pair of brokers, and must hold messages for a member that
 * has not built its instance yet. When a member crashes or leaves, every survivor builds a new instance and inserts
 * its keys again; messages of the old graph must not reach the new one.
 */
public final class SkipGraph {
    private final NodeIndex index;
    private final Mailbox mailbox;
    private final Gaps gaps;
    private final OwnKeys ownKeys;
    private final Scanner scanner;
    private final OpenScans openScans;

    /** What the graph asks of the broker around it. */
    public interface Effects {
        /** Never addressed to this broker itself. */
        void send(long to, SkipGraphMessage message);

        /**
         * A multicast reached these keys of this broker, and is answered once this returns. One multicast may arrive in
         * several calls, each with other keys. The payload is shared: do not change it.
         */
        void multicastReceived(List<Key> localKeysInRange, byte[] payload);
    }

    /**
     * Founds a graph, or joins a live one without telling its members.
     *
     * @param membersOldestFirst everyone in the graph so far, {@code self} included. The lists that two members were
     *     built from must be equal, or one must start with the other.
     */
    public SkipGraph(long self, List<Long> membersOldestFirst, RandomGenerator random, Effects effects) {
        index = new NodeIndex(HeadGraph.headOf(self, membersOldestFirst));
        mailbox = new Mailbox(self, effects, this::handle);
        gaps = new Gaps(self, index, mailbox);
        ownKeys = new OwnKeys(self, index, gaps, mailbox, random);
        scanner = new Scanner(self, index, gaps, mailbox, effects);
        openScans = new OpenScans(self, mailbox);
    }

    /**
     * Adds the key, unless this broker has it already. {@code visible} runs once every query started afterwards finds
     * it. It runs even if the key was removed in the meantime, and not always in the order of the calls.
     */
    public void insert(Key key, Runnable visible) {
        insert(List.of(key), visible);
    }

    /** Adds many keys at far less cost for each, least of all if they are sorted. {@code visible} runs once, for all. */
    public void insert(List<Key> keys, Runnable visible) {
        ownKeys.insert(keys, visible);
        mailbox.drain();
    }

    /** Hides the key at once, and unlinks it in the background. Does nothing if this broker does not have it. */
    public void remove(Key key) {
        ownKeys.remove(key);
        mailbox.drain();
    }

    /**
     * Finds every key in the ranges that was visible before this call and is not removed before {@code done} runs.
     *
     * @param ranges in any order, and free to overlap
     * @param maxBytes the result is truncated if the lengths of the entries' keys add up to more
     */
    public void query(List<KeyRange> ranges, int maxBytes, Consumer<QueryResult> done) {
        if (maxBytes < 0) {
            throw new IllegalArgumentException("maxBytes is negative: " + maxBytes);
        }
        openScans.start(ranges, new Query(maxBytes), done);
        mailbox.drain();
    }

    /** Delivers the payload to the owner of every key that a query would find, and then runs {@code done}. */
    public void multicast(List<KeyRange> ranges, byte[] payload, Runnable done) {
        openScans.start(ranges, new Multicast(payload.clone()), result -> done.run());
        mailbox.drain();
    }

    public void receive(long from, SkipGraphMessage message) {
        mailbox.accept(from, message);
        mailbox.drain();
    }

    /** The keys inserted and not removed since, whether or not they are linked yet. */
    public int keyCount() {
        return ownKeys.count();
    }

    /** The links from this broker's keys to other brokers' keys. A link that spans several levels counts once. */
    public long remoteLinkCount() {
        return index.remoteLinkCount();
    }

    /** Whether all of this broker's inserts, removals, queries and multicasts have finished. */
    public boolean settled() {
        return ownKeys.isIdle() && openScans.isEmpty() && mailbox.isEmpty();
    }

    /**
     * The owner of the key's right neighbour at each level from 0, up to the first level where it has none. Empty if
     * this broker does not have the key.
     */
    public List<Long> linksOf(Key key) {
        GraphNode node = index.latest(key);
        if (node == null || node.hidden) {
            return List.of();
        }
        List<Long> owners = new ArrayList<>();
        for (int level = 0; level < node.height() && !node.link(level).equals(Position.END); level++) {
            owners.add(node.link(level).owner());
        }
        return List.copyOf(owners);
    }

    /** Lets reads through a leaving key's gap. That loses keys, and so proves that a simulator's checker works. */
    void disableParking() {
        scanner.disableParking();
    }

    /** For tests that check the structure. */
    NodeIndex index() {
        return index;
    }

    private void handle(long from, SkipGraphMessage message) {
        if (message instanceof Scan scan) {
            scanner.scan(scan);
        } else if (message instanceof Answer answer) {
            openScans.answered(from, answer);
        } else if (message instanceof Link link) {
            gaps.link(link);
        } else if (message instanceof Linked linked) {
            ownKeys.linked(linked);
        } else if (message instanceof Unlink unlink) {
            gaps.unlink(unlink);
        } else {
            ownKeys.unlinked((Unlinked) message);
        }
    }
}
