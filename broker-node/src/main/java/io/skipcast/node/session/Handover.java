package io.skipcast.node.session;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.Parts;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.queue.Backlog;
import io.skipcast.node.routing.PublishFlush;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.stats.Count;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Moves a stored session here from the broker that holds it, while messages keep flowing.
 *
 * <ol>
 *   <li>The old owner ends the session's connection and names its subscriptions. It goes on queueing.
 *   <li>This broker advertises them, and collects what arrives.
 *   <li>The routing barrier gives a cut through each origin's messages: the old owner has all up to the cut, and this
 *       broker gets all that follow.
 *   <li>The old owner sends its side of the cut, and this broker stores that followed by its own side.
 *   <li>Only then does the old owner delete its copy. A crash at any point leaves at least one whole copy.
 * </ol>
 */
final class Handover {
    /** Each may carry a whole queue, so this bounds what waits on the links. */
    private static final int MAX_OPEN_EXPORTS = 16;

    @Tag(31)
    record Detach(String clientId) implements Peers.Request<Detached> {}

    /** Empty if the session has ended. */
    record Detached(Optional<List<SubscribeOptions>> subscriptions) {}

    @Tag(32)
    record Export(String clientId, Map<Long, Long> cut) implements Peers.Request<Exported> {}

    record Exported(Optional<SessionImage> image) {}

    /** {@code moved} if the session lives on at the sender, so that nothing in it is lost. */
    @Tag(33)
    record Delete(String clientId, boolean cleanStart, boolean moved) implements Peers.Request<Peers.Done> {}

    private final Parts parts;
    private final Peers peers;
    private final PublishFlush barrier;
    private final SessionTable table;
    private final SubscriptionIndex index;
    private final QueueStore queues;
    private final SessionBinder presence;
    private final Set<Session> arriving = new LinkedHashSet<>();
    private final Set<Session> leaving = new LinkedHashSet<>();
    private final Deque<Runnable> waitingExports = new ArrayDeque<>();
    private int openExports;

    Handover(
            Parts parts,
            PublishFlush barrier,
            SessionTable table,
            SubscriptionIndex index,
            QueueStore queues,
            SessionBinder presence) {
        this.parts = parts;
        this.peers = parts.peers();
        this.barrier = barrier;
        this.table = table;
        this.index = index;
        this.queues = queues;
        this.presence = presence;
        peers.answer(
                Detach.class, Lane.CONTROL, Detached.class, (from, request, reply) -> reply.accept(detach(request)));
        peers.answer(
                Export.class, Lane.PAYLOAD, Exported.class, (from, request, reply) -> reply.accept(export(request)));
        peers.answer(Delete.class, Lane.CONTROL, Peers.Done.class, (from, request, reply) -> {
            Runnable answer = () -> presence.afterWillOf(request.clientId, () -> reply.accept(Peers.DONE));
            if (delete(request)) {
                parts.serving().whenStored(answer);
            } else {
                answer.run();
            }
        });
    }

    /** Gives the session as soon as it is in the table, or nothing if it had ended. A new view cancels the move. */
    void fetch(ConnectRequest login, long owner, Consumer<Optional<Session>> done) {
        peers.ask(owner, new Detach(login.clientId()), (Detached detached) -> {
            if (detached.subscriptions.isEmpty()) {
                done.accept(Optional.empty());
                return;
            }
            Session session = new Session(login.clientId(), login.user());
            session.custody = Session.Custody.ARRIVING;
            session.arrivals = new Backlog<>(queues.budget, dropped -> {});
            arriving.add(session);
            Countdown advertised = new Countdown(peers.inThisView(() -> barrier.pass(cut -> {
                waitingExports.add(() -> peers.ask(owner, new Export(session.clientId, cut), (Exported exported) -> {
                    openExports--;
                    startExports();
                    done.accept(settle(session, exported, cut));
                }));
                startExports();
            })));
            for (SubscribeOptions options : detached.subscriptions.get()) {
                SessionSubscription subscription = index.add(session, options);
                index.activate(subscription, options);
                index.advertise(subscription, advertised.add());
            }
            advertised.start();
        });
    }

    /** Deletes this broker's copy of a session. True if that changed the journal. */
    boolean delete(Delete request) {
        Session session = table.find(request.clientId);
        if (session == null) {
            return false;
        }
        presence.takeOver(session, request.cleanStart);
        leaving.remove(session);
        if (request.moved) {
            table.forget(session);
        } else {
            table.end(session);
        }
        return session.stored();
    }

    void installed() {
        List.copyOf(arriving).forEach(session -> {
            takeArrivals(session);
            index.removeAll(session);
        });
        leaving.forEach(session -> session.custody = Session.Custody.HERE);
        leaving.clear();
        waitingExports.clear();
        openExports = 0;
    }

    private void startExports() {
        while (openExports < MAX_OPEN_EXPORTS && !waitingExports.isEmpty()) {
            openExports++;
            waitingExports.removeFirst().run();
        }
    }

    private Detached detach(Detach request) {
        Session session = table.find(request.clientId);
        if (session != null) {
            presence.takeOver(session, false);
        }
        if (session == null || table.find(request.clientId) == null) {
            return new Detached(Optional.empty());
        }
        session.custody = Session.Custody.LEAVING;
        leaving.add(session);
        return new Detached(Optional.of(session.subscriptions.values().stream()
                .map(subscription -> subscription.options)
                .toList()));
    }

    private Exported export(Export request) {
        Session session = table.find(request.clientId);
        if (session == null) {
            return new Exported(Optional.empty());
        }
        session.custody = Session.Custody.EXPORTED;
        return new Exported(Optional.of(table.image(session, request.cut)));
    }

    private Optional<Session> settle(Session session, Exported exported, Map<Long, Long> cut) {
        List<Session.Arrival> arrivals = takeArrivals(session);
        if (exported.image.isEmpty()) {
            index.removeAll(session);
            return Optional.empty();
        }
        session.custody = Session.Custody.HERE;
        table.restore(session, exported.image.get());
        for (Session.Arrival arrival : arrivals) {
            if (arrival.id.sequence() > cut.getOrDefault(arrival.id.origin(), 0L)) {
                Objects.requireNonNull(session.queue).offer(arrival.message, arrival.grant, null);
            }
        }
        queues.commit();
        parts.stats().add(Count.SESSIONS_MOVED_IN, 1);
        return Optional.of(session);
    }

    private List<Session.Arrival> takeArrivals(Session session) {
        Backlog<Session.Arrival> backlog = Objects.requireNonNull(session.arrivals);
        List<Session.Arrival> arrivals = new ArrayList<>();
        backlog.forEach(arrivals::add);
        arrivals.forEach(backlog::remove);
        session.arrivals = null;
        arriving.remove(session);
        return arrivals;
    }
}
