package io.skipcast.node.retained;

import io.skipcast.node.membership.Parts;
import io.skipcast.node.model.FilterTree;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.routing.PublishFlush;
import io.skipcast.node.stats.Drop;
import java.util.ArrayList;
import java.util.Collection;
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
 * Finds the retained messages for new subscriptions. A subscription takes no live message until it is acknowledged, so
 * each retained message that is routed meanwhile replaces what was read for its topic. Waiting for the routing barrier
 * makes sure that nothing older than the result arrives after it.
 */
public final class RetainedReads {
    /** Bounds the answers that wait on the links. In a storm of subscriptions, those that wait share a query. */
    private static final int MAX_OPEN_QUERIES = 64;

    private final RetainedStore store;
    private final PublishFlush barrier;
    private final Parts parts;
    private final long maxBytes;
    private final Set<Read> open = new LinkedHashSet<>();
    private final FilterTree<Set<Read>> openByPattern = new FilterTree<>();
    private final Map<String, List<Read>> unsent = new LinkedHashMap<>();
    private final Set<String> asked = new HashSet<>();

    /** One subscription's read. It must be closed. */
    public final class Read {
        private final String pattern;
        private final Map<String, InternalMessage> live = new LinkedHashMap<>();
        private Collection<RetainedShard.Found> found = List.of();
        private @Nullable Runnable ready;

        private Read(String pattern, Runnable ready) {
            this.pattern = pattern;
            this.ready = ready;
        }

        /** Ends the read, and returns the messages as they stand now. */
        public Collection<InternalMessage> close() {
            ready = null;
            Set<Read> others = openByPattern.get(pattern);
            if (open.remove(this) && others != null && others.remove(this) && others.isEmpty()) {
                openByPattern.remove(pattern);
            }
            Map<String, InternalMessage> messages = new TreeMap<>();
            for (RetainedShard.Found part : found) {
                part.messages().forEach(message -> messages.put(message.topic(), message));
                parts.stats().add(Drop.CLIENT_QUEUE_FULL, part.truncated() ? 1 : 0);
            }
            messages.putAll(live);
            messages.values().removeIf(message -> message.payload().length == 0);
            return messages.values();
        }

        private void finish(Collection<RetainedShard.Found> result) {
            Runnable waiter = ready;
            ready = null;
            if (waiter != null) {
                found = result;
                waiter.run();
            }
        }
    }

    /** {@code maxBytes} is what one subscriber may be sent from each broker. */
    public RetainedReads(Parts parts, RetainedStore store, PublishFlush barrier, long maxBytes) {
        this.parts = parts;
        this.store = store;
        this.barrier = barrier;
        this.maxBytes = maxBytes;
    }

    /** Call once the subscription's key is in place. {@code ready} runs later, never from this call. */
    public Read start(String pattern, Runnable ready) {
        Read read = new Read(pattern, ready);
        open.add(read);
        openByPattern.computeIfAbsent(pattern, unused -> new LinkedHashSet<>()).add(read);
        queue(read);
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

    public void installed() {
        unsent.clear();
        asked.clear();
        open.stream().filter(read -> read.ready != null).forEach(this::queue);
    }

    /** Sends one query for each pattern, however many subscriptions wait for it. False if none could be sent. */
    public boolean flush() {
        if (unsent.isEmpty() || !parts.serving().now()) {
            return false;
        }
        List<String> patterns = unsent.keySet().stream()
                .filter(pattern -> !asked.contains(pattern))
                .limit(MAX_OPEN_QUERIES - asked.size())
                .toList();
        patterns.forEach(pattern -> ask(pattern, Objects.requireNonNull(unsent.remove(pattern))));
        return !patterns.isEmpty();
    }

    private void ask(String pattern, List<Read> reads) {
        asked.add(pattern);
        store.find(pattern, maxBytes, found -> {
            asked.remove(pattern);
            if (found.stream().allMatch(part -> part.messages().isEmpty())) {
                reads.forEach(read -> read.finish(found));
            } else {
                barrier.pass(sequences -> reads.forEach(read -> read.finish(found)));
            }
        });
    }

    private void queue(Read read) {
        unsent.computeIfAbsent(read.pattern, unused -> new ArrayList<>(1)).add(read);
    }
}
