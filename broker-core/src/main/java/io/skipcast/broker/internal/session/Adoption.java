package io.skipcast.broker.internal.session;

import io.skipcast.broker.internal.store.Ledger;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Predicate;

/** Takes over sessions and wills from the journal of an earlier life, while a view's barrier is open. */
final class Adoption {
    private final SessionTable table;
    private final SubscriptionIndex index;
    private final QueueStore queues;
    private final ProgressBook progress;
    private final Wills wills;
    private final Rivals rivals;
    private final Handover handover;

    Adoption(
            SessionTable table,
            SubscriptionIndex index,
            QueueStore queues,
            ProgressBook progress,
            Wills wills,
            Rivals rivals,
            Handover handover) {
        this.table = table;
        this.index = index;
        this.queues = queues;
        this.progress = progress;
        this.wills = wills;
        this.rivals = rivals;
        this.handover = handover;
    }

    /** Adopts the client ids that pass the test, and says how many sessions that made. */
    int adopt(long broker, SortedMap<Long, byte[]> journal, Predicate<String> mine) {
        SortedMap<Long, Entries.SeenEntry> seen = Ledger.read(journal, Entries.SeenEntry.class);
        Entries.SeenEntry own = seen.values().stream()
                .filter(Entries.SeenEntry::own)
                .findFirst()
                .orElse(new Entries.SeenEntry(true, Map.of()));
        Map<Entries.SeenEntry, Progress> groups = new HashMap<>();
        int adopted = 0;
        for (JournalImages.Found found : JournalImages.read(journal, mine)) {
            Session rival = table.find(found.image().clientId());
            if (rival == null || rival.epoch < found.image().epoch()) {
                handover.delete(new Handover.Delete(found.image().clientId(), false, true));
                Entries.SeenEntry followed = seen.getOrDefault(found.progressKey(), own);
                restore(found.image(), groups.computeIfAbsent(followed, entry -> progress.adopt(entry.sequences())));
                adopted++;
            }
        }
        queues.commit();
        wills.adopt(
                broker,
                Ledger.read(journal, Entries.WillEntry.class).values().stream()
                        .filter(will -> mine.test(will.clientId()))
                        .toList());
        return adopted;
    }

    private void restore(SessionImage image, Progress followed) {
        Session session = new Session(image.clientId(), image.user());
        session.progress = followed;
        for (Subscribe options : image.subscriptions()) {
            Subscription subscription = index.add(session, options);
            index.activate(subscription, options);
            index.advertiseBeforeActivation(subscription);
        }
        table.restore(session, image);
        rivals.suspect(session);
    }
}
