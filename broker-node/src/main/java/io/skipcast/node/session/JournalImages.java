package io.skipcast.node.session;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.session.SessionImage.Stage;
import io.skipcast.node.storage.TypedJournal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Reads the sessions back out of the journal of an earlier life, this broker's or another's. */
final class JournalImages {
    /** A session, and the key of the progress that it followed. */
    record Found(SessionImage image, long progressKey) {}

    private JournalImages() {}

    static List<Found> read(SortedMap<Long, byte[]> journal, Predicate<String> wanted) {
        Map<Long, Builder> builders = new LinkedHashMap<>();
        TypedJournal.read(journal, Entries.SessionEntry.class).forEach((key, entry) -> {
            if (wanted.test(entry.clientId())) {
                builders.put(key, new Builder(entry));
            }
        });
        BiConsumer<Long, Consumer<Builder>> update =
                (session, change) -> Optional.ofNullable(builders.get(session)).ifPresent(change);
        TypedJournal.read(journal, Entries.SubscriptionEntry.class)
                .values()
                .forEach(
                        entry -> update.accept(entry.session(), builder -> builder.subscriptions.add(entry.options())));
        TypedJournal.read(journal, Entries.ReceivedEntry.class)
                .values()
                .forEach(entry -> update.accept(entry.session(), builder -> builder.received.add(entry.received())));
        TypedJournal.read(journal, Entries.CursorEntry.class)
                .values()
                .forEach(entry -> update.accept(entry.session(), builder -> builder.setCursor(entry)));
        TypedJournal.read(journal, Entries.MessageEntry.class)
                .values()
                .forEach(entry -> entry.places()
                        .forEach(place ->
                                update.accept(place.session(), builder -> builder.add(entry.message(), place))));
        return builders.values().stream().map(Builder::build).toList();
    }

    private static final class Builder {
        final Entries.SessionEntry entry;
        final List<SubscribeOptions> subscriptions = new ArrayList<>();
        final List<SessionImage.Received> received = new ArrayList<>();
        final SortedMap<Long, SessionImage.Queued> queue = new TreeMap<>();
        final Map<Long, Stage> inFlight = new HashMap<>();
        long sentUpTo;

        Builder(Entries.SessionEntry entry) {
            this.entry = entry;
        }

        void setCursor(Entries.CursorEntry cursor) {
            sentUpTo = cursor.sentUpTo();
            cursor.unacknowledged().forEach(position -> inFlight.put(position, Stage.SENT));
            cursor.released().forEach(position -> inFlight.put(position, Stage.RELEASED));
        }

        void add(InternalMessage message, Entries.Place place) {
            Stage stage = place.position() > sentUpTo ? Stage.WAITING : inFlight.get(place.position());
            if (stage != null) {
                queue.put(place.position(), new SessionImage.Queued(place.position(), message, place.grant(), stage));
            }
        }

        Found build() {
            long lastPosition = Math.max(sentUpTo, queue.isEmpty() ? 0 : queue.lastKey());
            return new Found(
                    new SessionImage(
                            entry.clientId(),
                            entry.user(),
                            entry.epoch(),
                            entry.expirySeconds(),
                            entry.offlineSinceMillis(),
                            subscriptions,
                            List.copyOf(queue.values()),
                            lastPosition,
                            received),
                    entry.progress());
        }
    }
}
