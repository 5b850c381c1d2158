package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlog;
import io.skipcast.node.backlog.Backlogs;
import io.skipcast.node.backlog.Entries;
import io.skipcast.node.backlog.FeedSpan;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.queue.UserBudget;
import io.skipcast.node.queue.UserBudget.Use;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The sessions that this broker owns, from their making to their end. It keeps their backlogs in step. */
final class SessionTable {
    /** An estimate of the memory of a stored session, however many messages wait for it. */
    private static final int SESSION_BYTES = 700;

    private static final int REPLAY_BYTES = 1_500;

    private final Map<String, Session> sessions = new LinkedHashMap<>();
    private final Deadlines<Session> expiries = new Deadlines<>();
    private final SubscriptionIndex index;
    private final Backlogs backlogs;
    private final Qos2Receiver qos2;
    private final Relocation relocation;
    private final Clock clock;
    private final Stats stats;
    private final long memoryLimitBytes;
    private final UserBudget users;
    private final UserBudget.Account account;
    private long storedSessionBytes;
    private Consumer<String> onStoredForgotten = clientId -> {};

    SessionTable(
            SubscriptionIndex index,
            Backlogs backlogs,
            Qos2Receiver qos2,
            Relocation relocation,
            Clock clock,
            Stats stats,
            long memoryLimitBytes,
            UserBudget users) {
        this.users = users;
        this.account = users.open();
        this.index = index;
        this.backlogs = backlogs;
        this.qos2 = qos2;
        this.relocation = relocation;
        this.clock = clock;
        this.stats = stats;
        this.memoryLimitBytes = memoryLimitBytes;
    }

    @Nullable
    Session find(String clientId) {
        return sessions.get(clientId);
    }

    /** The session whose current backlog this is. */
    @Nullable
    Session ownerOf(Backlog backlog) {
        Session session = find(backlog.session().clientId());
        return session != null && session.backlog == backlog ? session : null;
    }

    Collection<Session> all() {
        return sessions.values();
    }

    /** The listener hears the client id of each stored session that ends, or leaves this broker. */
    void onStoredForgotten(Consumer<String> listener) {
        onStoredForgotten = listener;
    }

    boolean hasMemory() {
        return index.bytes() + storedSessionBytes < memoryLimitBytes;
    }

    boolean grantsStoredSession(String user) {
        return grantsMemory() && users.grantsSession(user);
    }

    boolean grantsOptions(String user) {
        return grantsMemory() && users.grantsSession(user);
    }

    boolean grantsSubscriptions(String user, int count) {
        return grantsMemory() && users.grantsSubscriptions(user, count);
    }

    /** Subscriptions with cursors are not in the index, but count against their user all the same. */
    void countReplays(String user, int change) {
        account.add(user, Use.SUBSCRIPTIONS, change);
        account.add(user, Use.SESSION_BYTES, (long) change * REPLAY_BYTES);
    }

    /** It counts a refusal. */
    private boolean grantsMemory() {
        boolean room = hasMemory();
        stats.add(Count.REFUSED_SESSION_MEMORY, room ? 0 : 1);
        return room;
    }

    Session create(ConnectRequest request, long epoch) {
        Session session = request.expirySeconds() == 0
                ? new Session(request.clientId(), request.user(), epoch)
                : new Session(backlogs.create(new Entries.SessionEntry(
                        request.clientId(),
                        request.user(),
                        Backlog.State.CURRENT,
                        epoch,
                        request.cleanStart() ? epoch : 0,
                        request.expirySeconds(),
                        0,
                        false)));
        add(session);
        return session;
    }

    /** Makes the session of a backlog that was loaded for a view which does not serve yet. */
    Session adopt(Backlog backlog) {
        Session session = new Session(backlog);
        for (FeedSpan span : backlog.openSpans()) {
            SessionSubscription subscription = index.add(session, span.options());
            subscription.span = span;
            index.activate(subscription, span.options());
            index.advertiseBeforeActivation(subscription);
        }
        addOffline(session);
        stats.add(Count.SESSIONS_ADOPTED, 1);
        return session;
    }

    /** Takes in a stored session that already has its subscriptions. */
    void addOffline(Session session) {
        add(session);
        qos2.restore(session);
        Entries.SessionEntry entry = session.backlog().session();
        if (entry.offlineSinceMillis() == 0) {
            wentOffline(session, entry.expirySeconds());
        } else {
            scheduleExpiry(session);
        }
    }

    void cameOnline(Session session, long epoch, long expirySeconds, boolean hasRemnants) {
        expiries.cancel(session);
        if (session.backlog != null) {
            session.backlog.update(session.backlog
                    .session()
                    .at(epoch)
                    .lasting(expirySeconds, 0)
                    .withRemnants(hasRemnants));
        }
    }

    void wentOffline(Session session, long expirySeconds) {
        session.backlog().update(session.backlog().session().lasting(expirySeconds, clock.epochMillis()));
        scheduleExpiry(session);
    }

    /** Has a stored session's subscription take messages from now on, with these options. */
    void store(SessionSubscription subscription, SubscribeOptions options) {
        Backlog backlog = subscription.session.backlog();
        FeedSpan replaced = subscription.span;
        subscription.span = backlog.subscribe(options);
        if (replaced != null) {
            backlog.unsubscribe(replaced);
        }
        index.activate(subscription, options);
    }

    /** Says for each filter whether the session had it. */
    List<Boolean> unsubscribe(Session session, List<Filter> filters) {
        List<Boolean> existed = new ArrayList<>(filters.size());
        List<SessionSubscription> ended = new ArrayList<>();
        for (Filter filter : filters) {
            SessionSubscription subscription = session.subscriptions.remove(filter);
            existed.add(subscription != null);
            if (subscription != null) {
                ended.add(subscription);
                if (subscription.span != null) {
                    session.backlog().unsubscribe(subscription.span);
                }
            }
        }
        index.remove(session, ended);
        if (!ended.isEmpty()) {
            index.reconsiderHeld(session);
        }
        return existed;
    }

    /** Ends a session that has no client. */
    void end(Session session) {
        if (forget(session) && session.backlog != null) {
            backlogs.discard(session.backlog);
        }
    }

    /** Lets go of a session that has no client, and leaves its backlog as it is. False if it had gone already. */
    boolean forget(Session session) {
        assert session.connection == null : "a session is parted from its connection first";
        if (!sessions.remove(session.clientId, session)) {
            return false;
        }
        expiries.cancel(session);
        index.removeAll(session);
        qos2.forget(session);
        relocation.forget(session);
        if (session.stored()) {
            onStoredForgotten.accept(session.clientId);
        }
        storedSessionBytes -= weight(session);
        account.add(session.user, Use.SESSION_BYTES, -weight(session));
        return true;
    }

    void expire() {
        long now = clock.epochMillis();
        expiries.runDue(now, session -> {
            if (session.isLeaving()) {
                expiries.set(session, now + 1_000);
            } else {
                stats.add(Count.SESSIONS_EXPIRED, 1);
                end(session);
            }
        });
    }

    private void add(Session session) {
        Session other = sessions.put(session.clientId, session);
        assert other == null : "a broker has one session for a client id";
        storedSessionBytes += weight(session);
        account.add(session.user, Use.SESSION_BYTES, weight(session));
    }

    private void scheduleExpiry(Session session) {
        Entries.SessionEntry entry = session.backlog().session();
        if (entry.expirySeconds() != ConnectRequest.NEVER_EXPIRES) {
            expiries.set(session, entry.offlineSinceMillis() + 1_000 * entry.expirySeconds());
        }
    }

    private static long weight(Session session) {
        return session.stored() ? SESSION_BYTES + session.clientId.length() + session.user.length() : 0;
    }
}
