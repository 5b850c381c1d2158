package io.skipcast.node.backlog;

import io.skipcast.node.model.MessageId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** A connected session's place in one of its backlogs: a {@link Cursor.Part} while it is being read. */
final class PartReader {
    /** The place in a remnant that has been sent to its end. */
    static final long END = Long.MAX_VALUE - 1;

    final Cursor.Address address;
    /** Every message before this one has been sent, held back or passed over. */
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
    /** The messages before {@link #next} that are {@linkplain Cursor.Stage#HELD held}. */
    private NavigableSet<Long> held = Collections.emptyNavigableSet();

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
        part.unacknowledged().stream()
                .filter(each -> each.stage() == Cursor.Stage.HELD)
                .forEach(each -> hold(each.sequence()));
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

    NavigableSet<Long> held() {
        return held;
    }

    void hold(long sequence) {
        if (held == Collections.<Long>emptyNavigableSet()) {
            held = new TreeSet<>();
        }
        held.add(sequence);
    }

    void release(long sequence) {
        if (!held.isEmpty()) {
            held.remove(sequence);
        }
    }

    /** Forgets the held messages that a page from {@link #readFrom} should have had, as they have expired or are lost. */
    void releaseMissingFrom(BacklogPage page) {
        if (!held.isEmpty()) {
            Set<Long> found =
                    page.items().stream().map(BacklogPage.Item::sequence).collect(Collectors.toSet());
            held.subSet(readFrom, page.last() ? Long.MAX_VALUE : page.next()).retainAll(found);
        }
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
