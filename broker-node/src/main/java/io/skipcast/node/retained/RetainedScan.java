package io.skipcast.node.retained;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.RetainedPage;
import io.skipcast.node.model.Topics;
import io.skipcast.node.rpc.Countdown;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** One page of the retained messages that some shards hold for a pattern. */
final class RetainedScan {
    /** A page ends after this many entries, matching or not, so that no read holds the node for long. */
    private static final int MAX_SCANNED = 5_000;

    /** Unlike {@code #}, this also matches the topics that start with a dollar sign. */
    static final String EVERYTHING = "";

    private static final class Source {
        final RetainedShard shard;
        final Iterator<Map.Entry<String, RetainedShard.Value>> rest;
        final List<Long> sequences = new ArrayList<>();
        Map.Entry<String, RetainedShard.Value> head;

        Source(RetainedShard shard, Iterator<Map.Entry<String, RetainedShard.Value>> rest) {
            this.shard = shard;
            this.rest = rest;
            head = rest.next();
        }
    }

    private RetainedScan() {}

    static void read(
            Collection<RetainedShard> shards,
            String pattern,
            String after,
            long maxBytes,
            long nowMillis,
            Consumer<RetainedPage> done) {
        List<Source> sources = new ArrayList<>();
        for (RetainedShard shard : shards) {
            Iterator<Map.Entry<String, RetainedShard.Value>> candidates = shard.candidates(pattern, after, nowMillis);
            if (candidates.hasNext()) {
                sources.add(new Source(shard, candidates));
            }
        }
        PriorityQueue<Source> byTopic = new PriorityQueue<>(Comparator.comparing(source -> source.head.getKey()));
        byTopic.addAll(sources);
        String last = after;
        long room = maxBytes;
        for (int scanned = 0; scanned < MAX_SCANNED && room > 0 && !byTopic.isEmpty(); scanned++) {
            Source source = byTopic.remove();
            last = source.head.getKey();
            RetainedShard.Value value = source.head.getValue();
            if ((pattern.equals(EVERYTHING) || Topics.matches(pattern, last)) && !value.expired(nowMillis)) {
                source.sequences.add(value.sequence());
                room -= value.weight();
            }
            if (source.rest.hasNext()) {
                source.head = source.rest.next();
                byTopic.add(source);
            }
        }
        Optional<String> resumeAfter = byTopic.isEmpty() ? Optional.empty() : Optional.of(last);
        List<InternalMessage> messages = new ArrayList<>();
        Countdown reads = new Countdown(() -> done.accept(new RetainedPage(messages, resumeAfter)));
        sources.forEach(source -> source.shard.read(source.sequences, messages, reads.add()));
        reads.start();
    }

    /** Joins the pages of several brokers. What lies beyond the shortest is left for the next page. */
    static RetainedPage join(Collection<RetainedPage> pages) {
        Optional<String> bound =
                pages.stream().flatMap(page -> page.resumeAfter().stream()).min(Comparator.naturalOrder());
        return new RetainedPage(
                pages.stream()
                        .flatMap(page -> page.messages().stream())
                        .filter(message -> bound.isEmpty() || message.topic().compareTo(bound.get()) <= 0)
                        .sorted(Comparator.comparing(InternalMessage::topic))
                        .toList(),
                bound);
    }
}
