package io.skipcast.node.rpc;

import io.skipcast.wire.WireReader;
import io.skipcast.wire.WireWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A lossless FIFO stream of messages to and from one broker, over a lane that may lose frames. Messages are cut into
 * numbered segments, which are kept until acknowledged and all sent again after a silence.
 */
final class Channel {
    private static final int SEGMENT_BYTES = 128 << 10;
    private static final long WINDOW_BYTES = 2 << 20;
    private static final long FIRST_TIMEOUT_MILLIS = 300;
    private static final long LAST_TIMEOUT_MILLIS = 1_200;

    private record Segment(long number, byte[] message, int offset, int length) {}

    private final Supplier<WireWriter> segmentOut;
    private final Deque<Segment> unsent = new ArrayDeque<>();
    private final Deque<Segment> unacknowledged = new ArrayDeque<>();
    private final ResendTimer timer = new ResendTimer(FIRST_TIMEOUT_MILLIS, LAST_TIMEOUT_MILLIS);
    private long unacknowledgedBytes;
    private long nextNumber;
    private long expected;
    private boolean acknowledgementDue;
    private @Nullable WireWriter partial;

    Channel(Supplier<WireWriter> segmentOut) {
        this.segmentOut = segmentOut;
    }

    void send(byte[] message) {
        for (int offset = 0; offset < message.length; offset += SEGMENT_BYTES) {
            unsent.add(new Segment(nextNumber++, message, offset, Math.min(SEGMENT_BYTES, message.length - offset)));
        }
        fillWindow();
    }

    /** Reads a segment, and returns the message that it completes. */
    byte @Nullable [] receive(WireReader in) {
        long number = in.readVarLong();
        boolean last = in.readBelow(2) == 1;
        byte[] bytes = in.readBytes();
        acknowledgementDue = true;
        if (number != expected) {
            return null;
        }
        expected++;
        if (last && partial == null) {
            return bytes;
        }
        WireWriter parts = (partial == null ? new WireWriter() : partial).writeRaw(bytes, 0, bytes.length);
        partial = last ? null : parts;
        return last ? parts.toByteArray() : null;
    }

    /** The number of segments received, if the other side is owed it. */
    OptionalLong takeAcknowledgement() {
        boolean due = acknowledgementDue;
        acknowledgementDue = false;
        return due ? OptionalLong.of(expected) : OptionalLong.empty();
    }

    void acknowledged(long count) {
        while (!unacknowledged.isEmpty() && unacknowledged.getFirst().number < count) {
            unacknowledgedBytes -= unacknowledged.removeFirst().length;
            timer.progressed();
        }
        fillWindow();
    }

    void tick(long nowMillis) {
        if (timer.due(!unacknowledged.isEmpty(), nowMillis)) {
            unacknowledged.forEach(this::transmit);
        }
    }

    private void fillWindow() {
        while (!unsent.isEmpty() && unacknowledgedBytes < WINDOW_BYTES) {
            Segment segment = unsent.removeFirst();
            unacknowledged.add(segment);
            unacknowledgedBytes += segment.length;
            transmit(segment);
        }
    }

    private void transmit(Segment segment) {
        boolean last = segment.offset + segment.length == segment.message.length;
        segmentOut
                .get()
                .writeVarLong(segment.number)
                .writeByte(last ? 1 : 0)
                .writeBytes(segment.message, segment.offset, segment.length);
    }
}
