package io.skipcast.node.history;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Offsets;
import io.skipcast.node.model.Start;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a replay from {@link Start.Live} comes by its first cursor. The history's ends will not do: a record that has yet to be
 * published lies before them, and is not among the retained messages either. So it starts where the publishers stand, and has
 * no cursor until that is known.
 */
final class LiveStart {
    private final Offsets[] ends;
    private final List<InternalMessage> held = new ArrayList<>();
    private long heldBytes;
    private boolean overflowed;
    private boolean placed;

    /** {@code ends} are those of the histories, by feed. */
    LiveStart(Offsets[] ends) {
        this.ends = Stream.of(ends).map(Offsets::copy).toArray(Offsets[]::new);
    }

    boolean placed() {
        return placed;
    }

    /** The first cursor, by feed. Null while a partition that has records has not been heard from. */
    Offsets @Nullable [] place(List<LiveFeed> feeds) {
        Offsets[] first = new Offsets[ends.length];
        for (int feed = 0; feed < ends.length; feed++) {
            Offsets least = new Offsets();
            ends[feed].forEach((log, partition, end) -> least.raise(log, partition, Math.min(end, 1)));
            Offsets standing = feeds.get(feed).arrived.copy();
            // The cursor names empty logs too, so that their deletion shows.
            least.forEach((log, partition, offset) -> standing.raise(log, partition, 0));
            if (!standing.covers(least)) {
                return null;
            }
            first[feed] = standing;
        }
        placed = true;
        return first;
    }

    /** Keeps a message until the retained ones have been sent, since one of those may be older. */
    void hold(InternalMessage message, long limitBytes) {
        heldBytes += message.weight();
        overflowed |= heldBytes > limitBytes && !held.isEmpty();
        if (overflowed) {
            held.clear();
        } else {
            held.add(message);
        }
    }

    boolean overflowed() {
        return overflowed;
    }

    List<InternalMessage> takeHeld() {
        List<InternalMessage> messages = List.copyOf(held);
        held.clear();
        return messages;
    }
}
