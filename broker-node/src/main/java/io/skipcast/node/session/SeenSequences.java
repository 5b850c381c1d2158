package io.skipcast.node.session;

import io.skipcast.node.model.MessageId;
import io.skipcast.node.model.RoutedMessage;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far some sessions have got through each origin's messages. After a change of view origins send their open
 * messages again, and this tells a repeat from one that the sessions missed.
 */
final class SeenSequences {
    final long key;
    /** Whether the parcel last noted came under an id that had been seen. */
    boolean repeated;
    /** Whether it is news: not repeated, and not seen under an earlier id either. */
    boolean fresh;

    boolean caughtUp;

    private final Map<Long, long[]> lastSequences = new LinkedHashMap<>();
    private long recentOrigin;
    private long @Nullable [] recent;

    SeenSequences(long key, Map<Long, Long> sequences) {
        this.key = key;
        sequences.forEach((origin, sequence) -> lastSequences.put(origin, new long[] {sequence}));
    }

    void note(RoutedMessage parcel) {
        if (recent == null || recentOrigin != parcel.origin()) {
            recentOrigin = parcel.origin();
            recent = lastSequences.computeIfAbsent(recentOrigin, origin -> new long[1]);
        }
        repeated = parcel.sequence() <= recent[0];
        recent[0] = Math.max(recent[0], parcel.sequence());
        fresh = !repeated
                && (parcel.earlierIds().isEmpty()
                        || parcel.earlierIds().stream().noneMatch(this::passed));
    }

    void keepOnly(Collection<Long> origins) {
        lastSequences.keySet().retainAll(origins);
        recent = null;
    }

    Map<Long, Long> sequences() {
        Map<Long, Long> sequences = new LinkedHashMap<>();
        lastSequences.forEach((origin, last) -> sequences.put(origin, last[0]));
        return sequences;
    }

    private boolean passed(MessageId id) {
        long[] last = lastSequences.get(id.origin());
        return last != null && id.sequence() <= last[0];
    }
}
