package io.skipcast.node.backlog;

import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.RoutedMessage;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far some sessions have got through each origin's messages. After a change of view, origins send their open messages
 * again. This tells a repeat from a message that the sessions missed.
 */
public final class SeenSequences {
    private final Map<Long, long[]> lastSequences = new LinkedHashMap<>();
    private final Map<Long, Long> lastRefused = new LinkedHashMap<>();
    private long recentOrigin;
    private long @Nullable [] recent;
    private boolean repeated;
    private boolean fresh;

    SeenSequences() {}

    SeenSequences(Entries.SeenEntry saved) {
        lastRefused.putAll(saved.refused());
        saved.sequences().forEach((origin, sequence) -> lastSequences.put(origin, new long[] {sequence}));
    }

    /** Whether the message last noted came under an id that had been seen. */
    public boolean isRepeated() {
        return repeated;
    }

    /** Whether it is news: not repeated, and not seen under an earlier id either. */
    public boolean isFresh() {
        return fresh;
    }

    /** Returns {@link #isFresh}. */
    boolean note(RoutedMessage routed) {
        if (recent == null || recentOrigin != routed.origin()) {
            recentOrigin = routed.origin();
            recent = lastSequences.computeIfAbsent(recentOrigin, origin -> new long[1]);
        }
        if (routed.lastUnsent() != 0) {
            noteRefusal(MessageId.journaled(routed.origin(), routed.lastUnsent()));
        }
        repeated = routed.sequence() <= recent[0];
        recent[0] = Math.max(recent[0], routed.sequence());
        fresh = !repeated;
        if (!routed.journalIds().isEmpty()) {
            fresh &= routed.journalIds().stream().noneMatch(this::passed);
            MessageId own = ownJournalId(routed);
            long[] last = lastSequences.computeIfAbsent(own.origin(), origin -> new long[1]);
            last[0] = Math.max(last[0], own.sequence());
        }
        return fresh;
    }

    void keepOnly(Collection<Long> brokers) {
        Set<Long> origins = new HashSet<>(brokers);
        brokers.forEach(broker -> origins.add(MessageId.journalOrigin(broker)));
        lastSequences.keySet().retainAll(origins);
        lastRefused.keySet().retainAll(origins);
        recent = null;
    }

    void noteRefusal(RoutedMessage routed) {
        noteRefusal(routed.id());
        if (!routed.journalIds().isEmpty()) {
            noteRefusal(ownJournalId(routed));
        }
    }

    private void noteRefusal(MessageId id) {
        lastRefused.merge(id.origin(), id.sequence(), Math::max);
    }

    /** Whether the message last noted is not news, though it may never have been stored. */
    boolean mayHaveRefused(RoutedMessage routed) {
        return !fresh
                && Stream.concat(Stream.of(routed.id()), routed.journalIds().stream())
                        .anyMatch(id -> id.sequence() <= lastRefused.getOrDefault(id.origin(), 0L));
    }

    Entries.SeenEntry entry() {
        Map<Long, Long> sequences = new LinkedHashMap<>();
        lastSequences.forEach((origin, last) -> sequences.put(origin, last[0]));
        return new Entries.SeenEntry(sequences, lastRefused);
    }

    private static MessageId ownJournalId(RoutedMessage routed) {
        return routed.journalIds().get(routed.journalIds().size() - 1);
    }

    private boolean passed(MessageId id) {
        long[] last = lastSequences.get(id.origin());
        return last != null && id.sequence() <= last[0];
    }
}
