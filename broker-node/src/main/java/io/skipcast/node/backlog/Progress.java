package io.skipcast.node.backlog;

import java.util.ArrayList;
import java.util.List;

/** How far a connected session has got in its backlogs, and the checkpoints that save that as its {@link Cursor}. */
final class Progress {
    /** Oldest first, and the session's own last. */
    final List<PartReader> parts = new ArrayList<>(1);

    final PartReader own;
    final InFlightWindow window;
    private final Backlog backlog;
    private final Remnants remnants;
    private final Runnable onChange;

    /** {@code onChange} must see to it that a checkpoint follows. */
    Progress(Backlog backlog, List<Cursor.Remnant> found, int receiveMaximum, Remnants remnants, Runnable onChange) {
        this.backlog = backlog;
        this.remnants = remnants;
        this.onChange = onChange;
        List<Cursor.Part> saved = PartReader.partsOf(backlog.cursor, found);
        saved.forEach(part -> parts.add(new PartReader(part)));
        own = parts.get(parts.size() - 1);
        window = new InFlightWindow(
                own, receiveMaximum, backlog.shard.context.budget.clientBytes() / 4, backlog.cursor.lastPacketId());
        for (int i = 0; i < parts.size(); i++) {
            PartReader part = parts.get(i);
            saved.get(i).unacknowledged().stream()
                    .filter(sent -> sent.stage() != Cursor.Stage.HELD)
                    .forEach(sent -> window.restore(part, sent));
            if (part != own
                    && found.stream().noneMatch(remnant -> remnant.address().equals(part.address))) {
                part.trimmedTo = Long.MAX_VALUE;
            }
        }
    }

    /** A message needs sending no more. */
    void finished(PartReader part, long sequence, int weight, boolean ruled) {
        if (part != own) {
            part.count--;
            part.bytes -= weight;
        } else if (ruled) {
            backlog.ruled().remove(sequence);
        } else {
            backlog.taken(1, weight);
        }
        onChange.run();
    }

    /** Call it when all that was read has been sent. Returns the part to read next. */
    PartReader passWhatWasRead() {
        for (PartReader part : parts) {
            long next = part.exhausted ? PartReader.END : Math.max(part.next, part.readFrom);
            if (next != part.next) {
                part.next = next;
                onChange.run();
            }
        }
        return parts.stream().filter(part -> !part.exhausted).findFirst().orElseThrow();
    }

    /** Writes down the session's place, and lets go of what lies before it. */
    void checkpoint(boolean allSent) {
        if (allSent) {
            own.next = backlog.shard.store.nextSequence();
            if (window.isEmpty() && own.held().isEmpty()) {
                backlog.recount(0, 0);
            }
        }
        window.trim();
        backlog.cursor = new Cursor(saveRemnants(), own.save(window.pack(own)), window.lastPacketId());
        backlog.raiseFloor(window.floor(own));
    }

    private List<Cursor.Part> saveRemnants() {
        if (parts.size() == 1) {
            return List.of();
        }
        List.copyOf(parts.subList(0, parts.size() - 1)).forEach(this::trim);
        return parts.stream()
                .filter(part -> part != own)
                .map(part -> part.save(window.pack(part)))
                .toList();
    }

    private void trim(PartReader remnant) {
        boolean done = remnant.next == PartReader.END
                && remnant.held().isEmpty()
                && window.singles().stream().noneMatch(sent -> sent.part == remnant);
        long floor = done ? Long.MAX_VALUE : window.floor(remnant);
        if (done && remnant.trimmedTo == Long.MAX_VALUE) {
            parts.remove(remnant);
        } else if (floor > remnant.trimmedTo && !remnant.trimming) {
            remnant.trimming = true;
            remnants.trim(
                    new Remnants.Trim(remnant.address, floor, Math.max(0, remnant.count), Math.max(0, remnant.bytes)),
                    () -> {
                        remnant.trimming = false;
                        remnant.trimmedTo = floor;
                        onChange.run();
                    });
        }
    }
}
