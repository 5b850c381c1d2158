package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.transport.LoopOutput.Frame;
import io.skipcast.node.model.InternalMessage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Remembers where messages were encoded. One message goes to its subscribers one after another, so only the last is kept. But
 * a run goes to each of them whole, so there is a last message for each place in a run.
 */
final class FrameCache {
    private final int variants;
    private final List<Entry> entries = new ArrayList<>();
    private Entry current;
    private int used = 1;

    private static final class Entry {
        final @Nullable Frame[] frames;

        @Nullable
        InternalMessage message;
        /** A bit for each variant. */
        int encoded;

        Entry(int variants) {
            frames = new Frame[variants];
        }
    }

    FrameCache(int variants) {
        this.variants = variants;
        current = new Entry(variants);
        entries.add(current);
    }

    /** Says where in their runs the next messages stand. */
    void moveTo(int place) {
        while (place >= entries.size()) {
            entries.add(new Entry(variants));
        }
        current = entries.get(place);
        used = Math.max(used, place + 1);
    }

    /** Makes it the message at hand. True if it was not. */
    boolean take(InternalMessage message) {
        if (current.message == message) {
            return false;
        }
        current.message = message;
        current.encoded = 0;
        return true;
    }

    /** Whether the message at hand has yet to be encoded in this way. */
    boolean lacks(int variant) {
        return (current.encoded & 1 << variant) == 0;
    }

    Frame frame(int variant) {
        Frame frame = current.frames[variant];
        if (frame == null) {
            frame = new Frame();
            current.frames[variant] = frame;
        }
        return frame;
    }

    void filled(int variant) {
        current.encoded |= 1 << variant;
    }

    /** Forgets everything, and lets go of the messages. */
    void clear() {
        for (Entry entry : entries.subList(0, used)) {
            entry.message = null;
            for (Frame frame : entry.frames) {
                if (frame != null) {
                    frame.largeBody = null;
                }
            }
        }
        current = entries.get(0);
        used = 1;
    }
}
