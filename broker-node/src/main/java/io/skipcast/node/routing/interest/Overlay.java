package io.skipcast.node.routing.interest;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.View;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.Slices;
import io.skipcast.skipgraph.Entry;
import io.skipcast.skipgraph.Key;
import io.skipcast.skipgraph.KeyRange;
import io.skipcast.skipgraph.QueryResult;
import io.skipcast.skipgraph.SkipGraph;
import io.skipcast.skipgraph.SkipGraphCodec;
import io.skipcast.skipgraph.SkipGraphMessage;
import io.skipcast.wire.WireReader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * This broker's keys, and the way to everyone else's. That is the Skip Graph, except while it is being rebuilt after a
 * departure or filled after a join: until every member has said that its keys are in, queries and notices go to each
 * member directly. A new view cancels the callbacks of all that is under way.
 */
public final class Overlay {
    /** How many old keys are inserted at once, so that a new key never waits behind a whole rebuild. */
    private static final int KEYS_PER_PAGE = 1_024;

    /** A scan of the graph does work for every key that it passes. Beyond this, asking each member is cheaper. */
    private static final int NARROW_BYTES = 16 << 10;

    @Tag(10)
    record GraphMessages(long generation, byte[] messages) {}

    @Tag(11)
    record Indexed() {}

    @Tag(13)
    record DirectNotice(byte[] payload) implements Peers.Request<Peers.Done> {}

    private record Early(long from, GraphMessages message) {}

    private final Peers peers;
    private final Slices slices;
    private final DirectQueries direct;
    private final RandomGenerator random;
    private final Consumer<byte[]> onNotice;
    private final NavigableSet<Key> keys = new TreeSet<>();
    private final Set<Long> indexedMembers = new HashSet<>();

    private List<Early> early = new ArrayList<>();
    private @Nullable SkipGraph graph;
    private GraphOutbox outbox;
    private long generation;

    public Overlay(Peers peers, Slices slices, RandomGenerator random, Consumer<byte[]> onNotice) {
        this.peers = peers;
        this.slices = slices;
        this.outbox = new GraphOutbox(peers, generation);
        this.direct = new DirectQueries(peers, keys);
        this.random = random;
        this.onNotice = onNotice;
        peers.onAcrossViews(GraphMessages.class, this::receive);
        peers.on(Indexed.class, Lane.CONTROL, (from, message) -> indexedMembers.add(from));
        peers.answer(DirectNotice.class, Lane.CONTROL, Peers.Done.class, (from, notice, reply) -> {
            onNotice.accept(notice.payload);
            reply.accept(Peers.DONE);
        });
    }

    public int keyCount() {
        return keys.size();
    }

    public long remoteLinkCount() {
        return graph == null ? 0 : graph.remoteLinkCount();
    }

    public void installed(View view) {
        indexedMembers.clear();
        if (graph == null || view.generation() != generation) {
            generation = view.generation();
            outbox = new GraphOutbox(peers, generation);
            graph = view.members().size() == 1 ? null : newGraph(view);
            List<Early> held = early;
            early = new ArrayList<>();
            held.forEach(item -> receive(item.from, item.message));
        }
    }

    /** Goes through all keys in the background. Those that the graph has already, as after a join, cost little. */
    public void activated() {
        if (graph != null) {
            insertPageAfter(RouteKeys.LEAST, graph);
        }
    }

    public void endTurn() {
        outbox.flush();
    }

    void add(List<Key> added, Runnable visible) {
        keys.addAll(added);
        if (graph == null) {
            visible.run();
        } else {
            graph.insert(added, peers.inThisView(visible));
        }
    }

    /** Adds a key while the view's barrier is open. Direct queries find it at once, and the rebuild inserts it. */
    void addBeforeActivation(Key key) {
        keys.add(key);
    }

    boolean has(Key key) {
        return keys.contains(key);
    }

    /** The next of this broker's keys, in order. */
    List<Key> keysAfter(Key last, int limit) {
        List<Key> page = new ArrayList<>();
        // Not a stream, which would count the whole tail first.
        for (Iterator<Key> rest = keys.tailSet(last, false).iterator(); rest.hasNext() && page.size() < limit; ) {
            page.add(rest.next());
        }
        return page;
    }

    /** False if it had no such key. */
    boolean remove(Key key) {
        boolean removed = keys.remove(key);
        if (removed && graph != null) {
            graph.remove(key);
        }
        return removed;
    }

    public void query(List<KeyRange> ranges, int maxBytes, Consumer<QueryResult> done) {
        if (graph != null && indexed()) {
            long view = peers.viewNumber();
            graph.query(ranges, maxBytes, result -> {
                if (peers.viewNumber() == view) {
                    done.accept(result);
                }
            });
        } else {
            direct.query(ranges, maxBytes, done);
        }
    }

    List<byte[]> ownKeys(List<KeyRange> ranges) {
        return direct.ownKeys(ranges);
    }

    /** Reads ranges that do not overlap and may hold very many keys, in pages between which lookups get through. */
    void readAll(List<KeyRange> ranges, Consumer<List<Entry>> page, BooleanSupplier wanted, Runnable done) {
        if (!indexed()) {
            direct.readPages(ranges, page, wanted, done);
            return;
        }
        query(ranges, NARROW_BYTES, result -> {
            if (result.truncated()) {
                direct.readPages(ranges, page, wanted, done);
            } else {
                page.accept(result.entries());
                done.run();
            }
        });
    }

    void multicast(List<KeyRange> ranges, byte[] payload, Runnable done) {
        if (graph != null && indexed()) {
            graph.multicast(ranges, payload, peers.inThisView(done));
        } else {
            peers.askEach(peers.members(), new DirectNotice(payload), answers -> done.run());
        }
    }

    private void insertPageAfter(Key last, SkipGraph current) {
        List<Key> page = keysAfter(last, KEYS_PER_PAGE);
        Runnable next = peers.inThisView(() -> {
            if (page.size() < KEYS_PER_PAGE) {
                peers.tellAll(new Indexed());
            } else {
                insertPageAfter(page.get(KEYS_PER_PAGE - 1), current);
            }
        });
        current.insert(page, () -> slices.nextTurn(next));
    }

    private boolean indexed() {
        return indexedMembers.size() == peers.members().size();
    }

    private SkipGraph newGraph(View view) {
        return new SkipGraph(peers.self(), view.ids(), random, new SkipGraph.Effects() {
            @Override
            public void send(long to, SkipGraphMessage message) {
                outbox.add(to, message);
            }

            @Override
            public void multicastReceived(List<Key> localKeys, byte[] payload) {
                onNotice.accept(payload);
            }
        });
    }

    private void receive(long from, GraphMessages message) {
        if (message.generation > generation || (message.generation == generation && graph == null)) {
            early.add(new Early(from, message));
        } else if (message.generation == generation && graph != null) {
            WireReader in = new WireReader(message.messages);
            while (in.remaining() > 0) {
                graph.receive(from, SkipGraphCodec.read(in));
            }
        }
    }
}
