package io.skipcast.node.history;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Offsets;
import io.skipcast.node.model.Position;
import io.skipcast.node.model.Start;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a replay from {@link Start.Live} is owed beyond its cursor. A record that is in the history, but has yet to be published,
 * comes before the first cursor and is not among the retained messages either. Without it a topic would stay out of date.
 */
final class LiveStart {
    private final Offsets[] first;
    private final List<InternalMessage> held = new ArrayList<>();
    private long heldBytes;
    private boolean overflowed;

    /** {@code first} is the first cursor, by feed. */
    LiveStart(Offsets[] first) {
        this.first = Stream.of(first).map(Offsets::copy).toArray(Offsets[]::new);
    }

    boolean precedesCursor(Position position, int feed) {
        return position.next() <= first[feed].get(position.log(), position.partition());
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
