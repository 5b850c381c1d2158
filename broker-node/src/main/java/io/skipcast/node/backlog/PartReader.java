package io.skipcast.node.backlog;

import io.skipcast.node.model.MessageId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A connected session's place in one of its backlogs: a {@link Cursor.Part} while it is being read. */
final class PartReader {
    /** The place in a remnant that has been sent to its end. */
    static final long END = Long.MAX_VALUE - 1;

    final Cursor.Address address;
    /** Every message before this one has been sent or passed over. */
    long next;
    /** Every message before this one has been read from the log. */
    long readFrom;

    long count;
    long bytes;
    /** For a remnant: all of it has been read. */
    boolean exhausted;

    long trimmedTo;
    boolean trimming;

    private final long epoch;
    private final Cursor.Cuts cuts;

    PartReader(Cursor.Part part) {
        address = part.address();
        epoch = part.epoch();
        next = part.next();
        cuts = part.cuts().from(next);
        count = part.count();
        bytes = part.bytes();
        readFrom = part.unacknowledged().stream()
                .filter(sent -> sent.stage() != Cursor.Stage.RELEASED)
                .mapToLong(Cursor.Unacknowledged::sequence)
                .min()
                .orElse(next);
        trimmedTo = readFrom;
    }

    /** The cursor's parts with any remnant that it does not know, as when two copies of a session have met. Oldest first. */
    static List<Cursor.Part> partsOf(Cursor cursor, List<Cursor.Remnant> remnants) {
        List<Cursor.Part> parts = new ArrayList<>(cursor.earlier());
        remnants.stream()
                .filter(remnant -> cursor.earlier().stream()
                        .noneMatch(part -> part.address().equals(remnant.address())))
                .forEach(remnant -> parts.add(new Cursor.Part(
                        remnant.address(),
                        remnant.epoch(),
                        remnant.floor(),
                        new byte[0],
                        Cursor.Cuts.NONE,
                        remnant.count(),
                        remnant.bytes())));
        parts.sort(Comparator.comparingLong(Cursor.Part::epoch));
        parts.add(cursor.own());
        return parts;
    }

    boolean isOwn() {
        return address.equals(Cursor.Address.OWN);
    }

    boolean admits(MessageId id) {
        return cuts.admit(id);
    }

    Cursor.Part save(byte[] inFlight) {
        return new Cursor.Part(address, epoch, next, inFlight, cuts.from(next), Math.max(0, count), Math.max(0, bytes));
    }
}
