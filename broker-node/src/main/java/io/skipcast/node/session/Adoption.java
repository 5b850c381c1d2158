package io.skipcast.node.session;

import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.storage.Estate;
import io.skipcast.node.storage.TypedJournal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Predicate;

/** Takes over sessions and wills from the journal of an earlier life, while a view's barrier is open. */
final class Adoption {
    /** A session or a subscription takes about as long to adopt as this many places in its queue. */
    static final int PLACES_PER_SESSION = 10;

    private final SessionTable table;
    private final SubscriptionIndex index;
    private final Deduplicator progress;
    private final Wills wills;
    private final DuplicateSessionResolver rivals;
    private final Handover handover;

    Adoption(
            SessionTable table,
            SubscriptionIndex index,
            Deduplicator progress,
            Wills wills,
            DuplicateSessionResolver rivals,
            Handover handover) {
        this.table = table;
        this.index = index;
        this.progress = progress;
        this.wills = wills;
        this.rivals = rivals;
        this.handover = handover;
    }

    /** The client ids that pass the test, in steps that each take as long as {@code stepSize} empty sessions. */
    Estate estate(long broker, SortedMap<Long, byte[]> journal, Predicate<String> mine, int stepSize) {
        Followed followed = new Followed(TypedJournal.read(journal, Entries.SeenEntry.class));
        List<JournalImages.Found> sessions = JournalImages.read(journal, mine);
        List<Entries.WillEntry> theirWills = TypedJournal.read(journal, Entries.WillEntry.class).values().stream()
                .filter(will -> mine.test(will.clientId()))
                .toList();
        List<Runnable> steps = new ArrayList<>();
        int stepPlaces = stepSize * PLACES_PER_SESSION;
        for (int from = 0, to = 0; to < sessions.size(); from = to) {
            for (long weight = 0; to < sessions.size() && weight < stepPlaces; to++) {
                weight += weight(sessions.get(to).image());
            }
            List<JournalImages.Found> part = sessions.subList(from, to);
            steps.add(() -> adopt(part, followed));
        }
        steps.add(() -> wills.adopt(broker, theirWills));
        return new Estate(sessions.size(), steps);
    }

    private static long weight(SessionImage image) {
        return image.queue().size()
                + PLACES_PER_SESSION
                        * (1L + image.subscriptions().size() + image.received().size());
    }

    private void adopt(List<JournalImages.Found> sessions, Followed followed) {
        for (JournalImages.Found found : sessions) {
            Session rival = table.find(found.image().clientId());
            if (rival == null || rival.epoch < found.image().epoch()) {
                handover.delete(new Handover.Delete(found.image().clientId(), false, true));
                restore(found.image(), followed.by(found));
            }
        }
    }

    private void restore(SessionImage image, SeenSequences followed) {
        Session session = new Session(image.clientId(), image.user());
        session.progress = followed;
        for (SubscribeOptions options : image.subscriptions()) {
            SessionSubscription subscription = index.add(session, options);
            index.activate(subscription, options);
            index.advertiseBeforeActivation(subscription);
        }
        table.restore(session, image);
        rivals.suspect(session);
    }

    /** How far the sessions of one journal had got. Those that had got equally far share one {@link SeenSequences}. */
    private final class Followed {
        private final SortedMap<Long, Entries.SeenEntry> seen;
        private final Entries.SeenEntry own;
        private final Map<Entries.SeenEntry, SeenSequences> groups = new HashMap<>();

        Followed(SortedMap<Long, Entries.SeenEntry> seen) {
            this.seen = seen;
            this.own = seen.values().stream()
                    .filter(Entries.SeenEntry::own)
                    .findFirst()
                    .orElse(new Entries.SeenEntry(true, Map.of()));
        }

        SeenSequences by(JournalImages.Found session) {
            return groups.computeIfAbsent(
                    seen.getOrDefault(session.progressKey(), own), entry -> progress.adopt(entry.sequences()));
        }
    }
}
