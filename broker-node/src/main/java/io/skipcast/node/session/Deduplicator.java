package io.skipcast.node.session;

import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.storage.TypedJournal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The broker's own {@link SeenSequences}, and that of each group of adopted sessions, which is where their dead owner had
 * got to. Adopted sessions follow the broker's own once every origin has finished sending again.
 */
final class Deduplicator {
    final SeenSequences own;

    private final TypedJournal ledger;
    private final List<SeenSequences> adopted = new ArrayList<>();
    private boolean dirty;

    Deduplicator(TypedJournal ledger) {
        this.ledger = ledger;
        own = new SeenSequences(ledger.newKey(), Map.of());
    }

    /** True if the parcel is news to any session. */
    boolean note(RoutedMessage parcel) {
        own.note(parcel);
        boolean fresh = own.fresh;
        for (int i = 0; i < adopted.size(); i++) {
            adopted.get(i).note(parcel);
            fresh |= adopted.get(i).fresh;
        }
        return fresh;
    }

    SeenSequences of(Session session) {
        return session.progress == null || session.progress.caughtUp ? own : session.progress;
    }

    SeenSequences adopt(Map<Long, Long> sequences) {
        SeenSequences progress = new SeenSequences(ledger.newKey(), sequences);
        adopted.add(progress);
        dirty = true;
        return progress;
    }

    /** Call once nothing that was published in an earlier view is open any more. */
    void catchUp(List<Long> members) {
        for (SeenSequences progress : adopted) {
            progress.caughtUp = true;
            ledger.delete(progress.key);
        }
        adopted.clear();
        own.keepOnly(members);
    }

    /** Call when a message has been queued, so that the same batch says how far the broker has got. */
    void markDirty() {
        dirty = true;
    }

    void endTurn() {
        if (dirty) {
            dirty = false;
            ledger.put(own.key, new Entries.SeenEntry(true, own.sequences()));
            adopted.forEach(progress -> ledger.put(progress.key, new Entries.SeenEntry(false, progress.sequences())));
        }
    }
}
