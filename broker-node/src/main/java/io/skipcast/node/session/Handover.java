package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlog;
import io.skipcast.node.backlog.Backlogs;
import io.skipcast.node.backlog.Cursor;
import io.skipcast.node.backlog.Entries;
import io.skipcast.node.codec.Tag;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.routing.publish.PublishFlush;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Moves a stored session here from the broker that holds it, while messages keep flowing. Only its subscriptions and its
 * cursor travel, so a move takes the same time however much waits for it.
 *
 * <ol>
 *   <li>The old owner ends the session's connection and names its subscriptions. It goes on storing its messages.
 *   <li>This broker advertises the subscriptions, and stores their messages too.
 *   <li>A {@link PublishFlush} gives a cut through each origin's messages: the old owner has all up to the cut, and this
 *       broker gets all that follow.
 *   <li>The old owner sends its cursor, and this broker stores the session with that cursor and the cut.
 *   <li>Only then is the old backlog retired, as a remnant. A crash at any point leaves at least one whole copy.
 * </ol>
 */
final class Handover {
    @Tag(31)
    record Detach(String clientId) implements Peers.Request<Detached> {}

    /** Empty if the session has ended. */
    record Detached(Optional<List<StoredSubscription>> subscriptions) {}

    record StoredSubscription(SubscribeOptions options, Optional<String> retainedAfter) {}

    @Tag(32)
    record Export(String clientId, Map<Long, Long> cut) implements Peers.Request<Exported> {}

    record Exported(Optional<Image> image) {}

    record Image(Entries.SessionEntry session, Cursor cursor, List<Entries.Received> received) {}

    private final Peers peers;
    private final PublishFlush flush;
    private final Backlogs backlogs;
    private final SessionTable table;
    private final SubscriptionIndex index;
    private final SessionBinder binder;
    private final Stats stats;
    private final Map<String, Session> arriving = new HashMap<>();

    Handover(
            Peers peers,
            PublishFlush flush,
            Backlogs backlogs,
            SessionTable table,
            SubscriptionIndex index,
            SessionBinder binder,
            Stats stats) {
        this.peers = peers;
        this.flush = flush;
        this.backlogs = backlogs;
        this.table = table;
        this.index = index;
        this.binder = binder;
        this.stats = stats;
        peers.answer(
                Detach.class, Lane.CONTROL, Detached.class, (from, request, reply) -> reply.accept(detach(request)));
        peers.answer(
                Export.class, Lane.PAYLOAD, Exported.class, (from, request, reply) -> reply.accept(export(request)));
    }

    /** Gives the session as soon as it is in the table, or nothing if it had ended. After a new view, {@link #abandon} it. */
    void fetch(String clientId, SessionVersion version, long owner, long epoch, Consumer<Optional<Session>> done) {
        peers.ask(owner, new Detach(clientId), (Detached detached) -> {
            if (detached.subscriptions.isEmpty()) {
                done.accept(Optional.empty());
                return;
            }
            Session session = new Session(backlogs.create(new Entries.SessionEntry(
                    clientId, version.user(), Backlog.State.ARRIVING, epoch, version.cleanEpoch(), 0, 0, true)));
            arriving.put(clientId, session);
            Countdown advertised = new Countdown(peers.inThisView(() ->
                    flush.pass(cut -> peers.ask(owner, new Export(clientId, cut), (Exported exported) -> {
                        exported.image.ifPresentOrElse(image -> arrive(session, image, cut), () -> abandon(clientId));
                        done.accept(exported.image.map(image -> session));
                    }))));
            for (StoredSubscription stored : detached.subscriptions.get()) {
                SessionSubscription subscription = index.add(session, stored.options);
                table.store(subscription, stored.options);
                session.backlog()
                        .setRetainedAfter(Objects.requireNonNull(subscription.span), stored.retainedAfter.orElse(null));
                index.advertise(subscription, advertised.add());
            }
            advertised.start();
        });
    }

    /** Gives up a move that has not finished, if there is one. The old owner still has everything. */
    void abandon(String clientId) {
        Session session = arriving.remove(clientId);
        if (session != null) {
            index.removeAll(session);
            backlogs.abandon(session.backlog());
        }
    }

    private Detached detach(Detach request) {
        Session session = table.find(request.clientId);
        if (session != null) {
            binder.takeOver(session, false);
        }
        if (session == null || table.find(request.clientId) == null) {
            return new Detached(Optional.empty());
        }
        session.promisedIn = peers.view();
        return new Detached(Optional.of(session.backlog().openSpans().stream()
                .map(span -> new StoredSubscription(span.options(), Optional.ofNullable(span.retainedAfter())))
                .toList()));
    }

    private Exported export(Export request) {
        return new Exported(Optional.ofNullable(table.find(request.clientId))
                .map(Session::backlog)
                .map(backlog -> new Image(
                        backlog.session(),
                        backlog.export(request.cut),
                        List.copyOf(backlog.received().values()))));
    }

    private void arrive(Session session, Image image, Map<Long, Long> cut) {
        Backlog backlog = session.backlog();
        arriving.remove(session.clientId);
        backlog.arrived(image.session.at(backlog.session().epoch()).withRemnants(true), image.cursor, cut);
        image.received.forEach(received -> backlog.putReceived(0, received));
        index.presenceChanged(session);
        table.addOffline(session);
        stats.add(Count.SESSIONS_MOVED_IN, 1);
    }
}
