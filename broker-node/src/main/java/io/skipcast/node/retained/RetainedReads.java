package io.skipcast.node.retained;

import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.FilterTree;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.RetainedPage;
import io.skipcast.node.model.Topics;
import io.skipcast.node.routing.publish.PublishFlush;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.rpc.Slices;
import io.skipcast.node.rpc.ViewLocal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads the retained messages for subscriptions, a page at a time. A page must not bring an older value after a newer
 * live one, nor the other way round. So each retained message that is routed here while a page is read overrides the
 * page, and the page waits until all that was published before it has arrived.
 *
 * <p>Most topics have no retained message. So plain patterns are sifted first, many in one question to their owner, and
 * only those that may have one get a query of their own.
 */
public final class RetainedReads {
    /** Bounds the answers that wait on the links. In a storm of subscriptions, those that wait share a query. */
    private static final int MAX_OPEN_QUERIES = 64;

    // A broker answers its own queries within the turn. One with a wildcard may have a page of topics to search.
    private static final int COST_PER_TURN = 2_048;
    private static final int WILDCARD_COST = 16;

    private record Query(String pattern, String after) {}

    private final RetainedStore store;
    private final PublishFlush flush;
    private final LeaseGate lease;
    private final Slices slices;
    private final long pageBytes;
    private final Set<Read> open = new LinkedHashSet<>();
    private final FilterTree<Set<Read>> openByPattern = new FilterTree<>();
    private final ViewLocal<Queries> queries;
    private int credit = COST_PER_TURN;

    /** A new view starts with every read that has no answer yet. */
    private final class Queries {
        final Sifter<Read> sifter = new Sifter<>(store, this::addQuery, read -> read.finish(RetainedPage.EMPTY));
        final Map<Query, Set<Read>> unsent = new LinkedHashMap<>();
        final Set<Query> asked = new HashSet<>();

        Queries() {
            open.stream().filter(read -> read.ready != null).forEach(this::add);
        }

        void add(Read read) {
            if (Topics.hasWildcard(read.query.pattern)) {
                addQuery(read);
            } else {
                sifter.add(read.query.pattern, read);
            }
        }

        void addQuery(Read read) {
            if (read.ready != null) {
                unsent.computeIfAbsent(read.query, unused -> new LinkedHashSet<>(2))
                        .add(read);
            }
        }

        /** Otherwise clients that come and go would pile up here while an owner is frozen. */
        void remove(Read read) {
            sifter.remove(read.query.pattern, read);
            unsent.computeIfPresent(read.query, (same, reads) -> reads.remove(read) && reads.isEmpty() ? null : reads);
        }
    }

    /** One page for one subscription. It must be closed. */
    public final class Read {
        private final Query query;
        private final Map<String, InternalMessage> live = new LinkedHashMap<>();
        private RetainedPage found = RetainedPage.EMPTY;
        private @Nullable Runnable ready;

        private Read(Query query, Runnable ready) {
            this.query = query;
            this.ready = ready;
        }

        /** Call as the subscription starts to take live messages. Those that it has missed go into the page. */
        public void catchUp() {
            applyLive(true);
        }

        /** Ends the read, and returns the page less the topics on which the subscription has had a live message. */
        public RetainedPage close() {
            if (ready != null) {
                ready = null;
                queries.get().remove(this);
            }
            Set<Read> others = openByPattern.get(query.pattern);
            if (open.remove(this) && others != null && others.remove(this) && others.isEmpty()) {
                openByPattern.remove(query.pattern);
            }
            applyLive(false);
            return found;
        }

        /** Whether nothing was found, and no page follows. */
        public boolean isEmpty() {
            return found.equals(RetainedPage.EMPTY);
        }

        /** The weight of what was found. */
        public long bytes() {
            return isEmpty()
                    ? 0
                    : found.messages().stream()
                            .mapToLong(InternalMessage::weight)
                            .sum();
        }

        private void applyLive(boolean missed) {
            if (live.isEmpty()) {
                return;
            }
            Map<String, InternalMessage> messages = new TreeMap<>();
            found.messages().forEach(message -> messages.put(message.topic(), message));
            if (missed) {
                messages.putAll(live);
            } else {
                live.keySet().forEach(messages::remove);
            }
            live.clear();
            messages.values().removeIf(message -> message.payload().length == 0);
            found = new RetainedPage(List.copyOf(messages.values()), found.resumeAfter());
        }

        private void finish(RetainedPage page) {
            Runnable waiter = ready;
            ready = null;
            if (waiter != null) {
                found = page;
                waiter.run();
            }
        }
    }

    public RetainedReads(
            Peers peers, LeaseGate lease, Slices slices, RetainedStore store, PublishFlush flush, long pageBytes) {
        this.lease = lease;
        this.slices = slices;
        this.store = store;
        this.flush = flush;
        this.pageBytes = pageBytes;
        queries = new ViewLocal<>(peers, Queries::new);
    }

    /** Call once the subscription's key is in place. {@code ready} runs later, never from this call. */
    public Read start(String pattern, String after, Runnable ready) {
        Read read = new Read(new Query(pattern, after), ready);
        queries.get().add(read);
        open.add(read);
        openByPattern.computeIfAbsent(pattern, unused -> new LinkedHashSet<>(2)).add(read);
        return read;
    }

    /** Call for each retained message that is routed here. */
    public void observe(InternalMessage message) {
        if (!open.isEmpty()) {
            List<Set<Read>> matches = new ArrayList<>();
            openByPattern.match(message.topic(), matches);
            matches.forEach(reads -> reads.forEach(read -> read.live.put(message.topic(), message)));
        }
    }

    /** False if nothing could be sent. */
    public boolean flush() {
        Queries now = queries.get();
        boolean sifts = now.sifter.hasWaiting() && lease.now() && now.sifter.flush();
        return sendQueries(now) || sifts;
    }

    /** Sends each query once, however many subscriptions wait for it. */
    private boolean sendQueries(Queries now) {
        if (now.unsent.isEmpty() || credit <= 0 || !lease.now()) {
            return false;
        }
        List<Query> due = now.unsent.keySet().stream()
                .filter(query -> !now.asked.contains(query))
                .limit(MAX_OPEN_QUERIES - now.asked.size())
                .toList();
        due.forEach(query -> ask(now, query, Objects.requireNonNull(now.unsent.remove(query))));
        if (credit <= 0) {
            slices.nextTurn(() -> credit = COST_PER_TURN);
        }
        return !due.isEmpty();
    }

    private void ask(Queries now, Query query, Set<Read> reads) {
        now.asked.add(query);
        credit -= Topics.hasWildcard(query.pattern) ? WILDCARD_COST : 1;
        store.find(query.pattern, query.after, pageBytes, page -> {
            now.asked.remove(query);
            if (page.messages().isEmpty()) {
                reads.forEach(read -> read.finish(page));
            } else {
                flush.pass(sequences -> reads.forEach(read -> read.finish(page)));
            }
        });
    }
}
