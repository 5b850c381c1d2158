package io.skipcast.node.routing.interest;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.skipgraph.Entry;
import io.skipcast.skipgraph.Key;
import io.skipcast.skipgraph.KeyRange;
import io.skipcast.skipgraph.QueryResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Finds keys without the Skip Graph, by asking every member for its own. A new view cancels the callbacks. */
final class DirectQueries {
    private static final int PAGE_BYTES = 96 << 10;

    record Span(byte[] from, Optional<byte[]> to) {
        static List<Span> of(List<KeyRange> ranges) {
            return ranges.stream()
                    .map(r -> new Span(
                            r.from().bytes(), Optional.ofNullable(r.to()).map(Key::bytes)))
                    .toList();
        }

        KeyRange range() {
            return new KeyRange(Key.of(from), to.map(Key::of).orElse(null));
        }
    }

    @Tag(12)
    record DirectQuery(List<Span> spans, int maxBytes) implements Peers.Request<Keys> {}

    record Keys(List<byte[]> keys, boolean truncated) {
        List<Entry> entries(long owner) {
            return keys.stream().map(key -> new Entry(Key.of(key), owner)).toList();
        }
    }

    private final Peers peers;
    private final NavigableSet<Key> ownKeys;

    DirectQueries(Peers peers, NavigableSet<Key> ownKeys) {
        this.peers = peers;
        this.ownKeys = ownKeys;
        peers.answer(DirectQuery.class, Lane.CONTROL, Keys.class, (from, query, reply) -> reply.accept(find(query)));
    }

    void query(List<KeyRange> ranges, int maxBytes, Consumer<QueryResult> done) {
        peers.askEach(peers.members(), new DirectQuery(Span.of(ranges), maxBytes), (Map<Long, Keys> answers) -> {
            List<Entry> entries = new ArrayList<>();
            answers.forEach((owner, found) -> entries.addAll(found.entries(owner)));
            done.accept(new QueryResult(entries, answers.values().stream().anyMatch(Keys::truncated), 1));
        });
    }

    /** Reads ranges that do not overlap, a page at a time, for as long as more is wanted. */
    void readPages(List<KeyRange> ranges, Consumer<List<Entry>> page, BooleanSupplier wanted, Runnable done) {
        List<KeyRange> inOrder =
                ranges.stream().sorted(Comparator.comparing(KeyRange::from)).toList();
        Countdown members = new Countdown(done);
        peers.members().forEach(member -> readPages(member, inOrder, page, wanted, members.add()));
        members.start();
    }

    private void readPages(
            long member, List<KeyRange> ranges, Consumer<List<Entry>> page, BooleanSupplier wanted, Runnable done) {
        peers.ask(member, new DirectQuery(Span.of(ranges), PAGE_BYTES), (Keys found) -> {
            List<Entry> entries = found.entries(member);
            page.accept(entries);
            if (found.truncated && wanted.getAsBoolean()) {
                Key last = entries.get(entries.size() - 1).key();
                readPages(member, RouteKeys.after(last, ranges), page, wanted, done);
            } else {
                done.run();
            }
        });
    }

    List<byte[]> ownKeys(List<KeyRange> ranges) {
        return find(new DirectQuery(Span.of(ranges), Integer.MAX_VALUE)).keys;
    }

    private Keys find(DirectQuery query) {
        List<byte[]> found = new ArrayList<>();
        long bytes = 0;
        for (Span span : query.spans) {
            for (Key key : RouteKeys.within(ownKeys, span.range())) {
                bytes += key.length();
                // A page needs one key to go on from, however long that is.
                if (bytes > query.maxBytes && !found.isEmpty()) {
                    return new Keys(found, true);
                }
                found.add(key.bytes());
            }
        }
        return new Keys(found, false);
    }
}
