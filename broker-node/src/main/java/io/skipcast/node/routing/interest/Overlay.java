package io.skipcast.node.routing.interest;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.View;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.skipgraph.Entry;
import io.skipcast.skipgraph.Key;
import io.skipcast.skipgraph.KeyRange;
import io.skipcast.skipgraph.QueryResult;
import io.skipcast.skipgraph.SkipGraph;
import io.skipcast.skipgraph.SkipGraphCodec;
import io.skipcast.skipgraph.SkipGraphMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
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
    private static final int REBUILD_WINDOW = 1_024;

    /** A scan of the graph does work for every key that it passes. Beyond this, asking each member is cheaper. */
    private static final int NARROW_BYTES = 16 << 10;

    @Tag(10)
    record GraphMessage(long generation, byte[] message) {}

    @Tag(11)
    record Indexed() {}

    @Tag(13)
    record DirectNotice(byte[] payload) implements Peers.Request<Peers.Done> {}

    private enum Presence {
        ABSENT,
        INSERTING,
        VISIBLE
    }

    private record Early(long from, GraphMessage message) {}

    private final Peers peers;
    private final DirectQueries direct;
    private final RandomGenerator random;
    private final Consumer<byte[]> onNotice;
    private final NavigableMap<Key, Presence> keys = new TreeMap<>();
    private final Set<Long> indexedMembers = new HashSet<>();
    private final Deque<Key> toRebuild = new ArrayDeque<>();
    private List<Early> early = new ArrayList<>();
    private @Nullable SkipGraph graph;
    private long generation;
    private int rebuilding;
    private boolean announcementDue;

    public Overlay(Peers peers, RandomGenerator random, Consumer<byte[]> onNotice) {
        this.peers = peers;
        this.direct = new DirectQueries(peers, keys);
        this.random = random;
        this.onNotice = onNotice;
        peers.onAcrossViews(GraphMessage.class, this::receive);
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
        toRebuild.clear();
        rebuilding = 0;
        announcementDue = false;
        if (graph == null || view.generation() != generation) {
            generation = view.generation();
            keys.replaceAll((key, presence) -> Presence.ABSENT);
            graph = view.members().size() == 1 ? null : newGraph(view);
            List<Early> held = early;
            early = new ArrayList<>();
            held.forEach(item -> receive(item.from, item.message));
        }
    }

    public void activated() {
        if (graph != null) {
            List<Key> missing = new ArrayList<>();
            keys.forEach((key, presence) -> {
                if (presence != Presence.VISIBLE) {
                    missing.add(key);
                }
            });
            // Neighbouring keys would queue for the same gap.
            Collections.shuffle(missing, new Random(random.nextLong()));
            toRebuild.addAll(missing);
            announcementDue = true;
        }
    }

    public void endTurn() {
        for (int started = 0;
                started < REBUILD_WINDOW && rebuilding < REBUILD_WINDOW && !toRebuild.isEmpty();
                started++) {
            Key key = toRebuild.removeFirst();
            if (keys.containsKey(key)) {
                rebuilding++;
                add(key, () -> rebuilding--);
            }
        }
        if (announcementDue && rebuilding == 0 && toRebuild.isEmpty()) {
            announcementDue = false;
            peers.tellAll(new Indexed());
        }
    }

    void add(Key key, Runnable visible) {
        SkipGraph current = graph;
        keys.put(key, current == null ? Presence.ABSENT : Presence.INSERTING);
        if (current == null) {
            visible.run();
            return;
        }
        current.insert(key, peers.inThisView(() -> {
            keys.replace(key, Presence.INSERTING, Presence.VISIBLE);
            visible.run();
        }));
    }

    /** Adds a key while the view's barrier is open. Direct queries find it at once, and the rebuild inserts it. */
    void addBeforeActivation(Key key) {
        keys.putIfAbsent(key, Presence.ABSENT);
    }

    void remove(Key key) {
        if (keys.remove(key) != null && graph != null) {
            graph.remove(key);
        }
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

    private boolean indexed() {
        return indexedMembers.size() == peers.members().size();
    }

    private SkipGraph newGraph(View view) {
        return new SkipGraph(peers.self(), view.ids(), random, new SkipGraph.Effects() {
            @Override
            public void send(long to, SkipGraphMessage message) {
                peers.tell(to, new GraphMessage(view.generation(), SkipGraphCodec.encode(message)));
            }

            @Override
            public void multicastReceived(List<Key> localKeys, byte[] payload) {
                onNotice.accept(payload);
            }
        });
    }

    private void receive(long from, GraphMessage message) {
        if (message.generation > generation || (message.generation == generation && graph == null)) {
            early.add(new Early(from, message));
        } else if (message.generation == generation && graph != null) {
            graph.receive(from, SkipGraphCodec.decode(message.message));
        }
    }
}
