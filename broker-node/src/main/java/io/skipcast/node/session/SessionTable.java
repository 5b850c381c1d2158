package io.skipcast.node.session;

import io.skipcast.node.membership.Parts;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.storage.TypedJournal;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The sessions that this broker owns, from their making to their end. It keeps their journal entries in step. */
final class SessionTable {
    /** An estimate of the memory of a stored session with nothing in it. */
    private static final int SESSION_BYTES = 1_600;

    private final Map<String, Session> sessions = new LinkedHashMap<>();
    private final Deadlines<Session> expiries = new Deadlines<>();
    private final SubscriptionIndex index;
    private final QueueStore queues;
    private final Deduplicator progress;
    private final Qos2Receiver publishes;
    private final Relocation relocation;
    private final Parts parts;
    private final TypedJournal ledger;
    private final long memoryLimitBytes;
    private long storedSessionBytes;

    SessionTable(
            Parts parts,
            SubscriptionIndex index,
            QueueStore queues,
            Deduplicator progress,
            Qos2Receiver publishes,
            Relocation relocation,
            long memoryLimitBytes) {
        this.memoryLimitBytes = memoryLimitBytes;
        this.relocation = relocation;
        this.parts = parts;
        this.ledger = parts.ledger();
        this.index = index;
        this.queues = queues;
        this.progress = progress;
        this.publishes = publishes;
    }

    @Nullable
    Session find(String clientId) {
        return sessions.get(clientId);
    }

    Collection<Session> all() {
        return sessions.values();
    }

    /** Whether a client may add a subscription or a stored session. It counts a refusal. */
    boolean grantsMemory() {
        boolean room = index.bytes() + storedSessionBytes < memoryLimitBytes;
        parts.stats().add(Count.REFUSED_SESSION_MEMORY, room ? 0 : 1);
        return room;
    }

    Session create(ConnectRequest login) {
        Session session = new Session(login.clientId(), login.user());
        sessions.put(session.clientId, session);
        if (login.expirySeconds() > 0) {
            makeStored(session);
        }
        return session;
    }

    /** Makes a session out of an image. It already has its subscriptions. The caller commits the queued messages. */
    void restore(Session session, SessionImage image) {
        sessions.put(session.clientId, session);
        session.epoch = image.epoch();
        session.expirySeconds = image.expirySeconds();
        makeStored(session).restore(image.queue(), image.lastPosition());
        session.subscriptions.values().forEach(subscription -> save(subscription, subscription.options));
        image.received().forEach(received -> publishes.restore(session, received));
        wentOffline(
                session, image.offlineSinceMillis() == 0 ? parts.clock().epochMillis() : image.offlineSinceMillis());
        progress.markDirty();
    }

    SessionImage image(Session session, Map<Long, Long> cut) {
        StoredQueue queue = Objects.requireNonNull(session.queue);
        return new SessionImage(
                session.clientId,
                session.user,
                session.epoch,
                session.expirySeconds,
                session.offlineSinceMillis,
                session.subscriptions.values().stream()
                        .map(subscription -> subscription.options)
                        .toList(),
                queue.export(cut),
                queue.lastPosition(),
                publishes.images(session));
    }

    void cameOnline(Session session) {
        session.offlineSinceMillis = 0;
        expiries.cancel(session);
        save(session);
    }

    void wentOffline(Session session, long sinceMillis) {
        session.offlineSinceMillis = sinceMillis;
        if (session.expirySeconds != ConnectRequest.NEVER_EXPIRES) {
            expiries.set(session, sinceMillis + 1_000 * session.expirySeconds);
        }
        save(session);
    }

    void save(Session session) {
        if (session.stored()) {
            ledger.put(
                    session.key,
                    new Entries.SessionEntry(
                            session.clientId,
                            session.user,
                            session.epoch,
                            session.expirySeconds,
                            session.offlineSinceMillis,
                            progress.of(session).key));
        }
    }

    void save(SessionSubscription subscription, SubscribeOptions options) {
        if (subscription.session.stored()) {
            subscription.key = subscription.key == TypedJournal.NO_KEY ? ledger.newKey() : subscription.key;
            ledger.put(subscription.key, new Entries.SubscriptionEntry(subscription.session.key, options));
        }
    }

    void unsubscribe(SessionSubscription subscription) {
        index.remove(subscription);
        ledger.delete(subscription.key);
    }

    /** Ends a session that has no client, and counts the messages that it never got. */
    void end(Session session) {
        parts.stats().add(Drop.SESSION_ENDED, forget(session));
    }

    /** Lets go of a session that has no client, and says how many messages it held. */
    int forget(Session session) {
        if (!sessions.remove(session.clientId, session)) {
            return 0;
        }
        expiries.cancel(session);
        List.copyOf(session.subscriptions.values()).forEach(this::unsubscribe);
        publishes.forget(session);
        relocation.forget(session);
        storedSessionBytes -= session.queue == null ? 0 : weight(session);
        ledger.delete(session.key);
        return session.queue == null ? 0 : session.queue.clear();
    }

    void expire() {
        long now = parts.clock().epochMillis();
        expiries.runDue(now, session -> {
            if (session.custody == Session.Custody.HERE) {
                parts.stats().add(Count.SESSIONS_EXPIRED, 1);
                end(session);
            } else {
                expiries.set(session, now + 1_000);
            }
        });
    }

    private static long weight(Session session) {
        return SESSION_BYTES + session.clientId.length() + session.user.length();
    }

    private StoredQueue makeStored(Session session) {
        storedSessionBytes += weight(session);
        session.key = ledger.newKey();
        session.queue = new StoredQueue(queues, session.key);
        return session.queue;
    }
}
