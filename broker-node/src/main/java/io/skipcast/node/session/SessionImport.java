package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlog;
import io.skipcast.node.backlog.BacklogCopies;
import io.skipcast.node.backlog.Backlogs;
import io.skipcast.node.backlog.Entries;
import io.skipcast.node.backlog.QueuedMessage;
import io.skipcast.node.backlog.SessionShard;
import io.skipcast.node.codec.Tag;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.Restored;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import io.skipcast.node.storage.Storage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes in a backup's sessions, a group at a time. Their backlogs are filled while they are still arriving, and so not in
 * the journal. A restore that is cut short therefore leaves each session whole or absent. Each request may be repeated.
 */
public final class SessionImport {
    /** A group is given up when its restore has been silent for this long. */
    private static final long PATIENCE_MILLIS = 120_000;

    private static final Restored GIVEN_UP = Restored.failure("a broker lost the sessions that it was taking in");
    private static final Restored DISK_FAILS = Restored.failure("a broker cannot write to its disk");

    /** Groups are numbered by the broker that sends them. */
    @Tag(68)
    public record Begin(long group, List<SessionImage> sessions) implements Peers.Request<Restored> {}

    /** Pages are numbered from 1. */
    @Tag(69)
    public record Append(long group, long page, List<QueuedMessage> messages) implements Peers.Request<Restored> {}

    @Tag(70)
    public record Commit(long group) implements Peers.Request<Restored> {}

    private record Key(long broker, long group) {}

    private static final class Group {
        final List<SessionImage> images = new ArrayList<>();
        final List<Backlog> backlogs = new ArrayList<>();
        final List<Consumer<Restored>> committers = new ArrayList<>();
        Restored outcome = Restored.NOTHING;
        boolean committed;
        long lastPage;
    }

    private final Peers peers;
    private final LeaseGate lease;
    private final Storage storage;
    private final Clock clock;
    private final Backlogs backlogs;
    private final SessionTable table;
    private final SubscriptionIndex index;
    private final SessionAdmin admin;
    private final Map<Key, Group> groups = new HashMap<>();
    private final Deadlines<Key> deadlines = new Deadlines<>();

    SessionImport(
            Peers peers,
            LeaseGate lease,
            Storage storage,
            Clock clock,
            Backlogs backlogs,
            SessionTable table,
            SubscriptionIndex index,
            SessionAdmin admin) {
        this.peers = peers;
        this.lease = lease;
        this.storage = storage;
        this.clock = clock;
        this.backlogs = backlogs;
        this.table = table;
        this.index = index;
        this.admin = admin;
        peers.answer(
                Begin.class,
                Lane.PAYLOAD,
                Restored.class,
                (from, begin, reply) -> reply.accept(begin(new Key(from, begin.group), begin.sessions)));
        peers.answer(
                Append.class,
                Lane.PAYLOAD,
                Restored.class,
                (from, append, reply) -> append(new Key(from, append.group), append, reply));
        peers.answer(
                Commit.class,
                Lane.PAYLOAD,
                Restored.class,
                (from, commit, reply) -> with(new Key(from, commit.group), reply, group -> commit(group, reply)));
    }

    void tick() {
        deadlines.runDue(clock.millis(), key -> {
            Group group = Objects.requireNonNull(groups.remove(key));
            if (group.committers.isEmpty()) {
                group.backlogs.forEach(backlogs::abandon);
            }
        });
    }

    private Restored begin(Key key, List<SessionImage> images) {
        if (!groups.containsKey(key)) {
            if (!backlogs.home().hasRoom()) {
                return full(backlogs.home());
            }
            Group group = new Group();
            group.images.addAll(images);
            images.forEach(image -> group.backlogs.add(backlogs.create(entry(image, Backlog.State.ARRIVING))));
            groups.put(key, group);
        }
        deadlines.set(key, clock.millis() + PATIENCE_MILLIS);
        return Restored.NOTHING;
    }

    private void with(Key key, Consumer<Restored> reply, Consumer<Group> action) {
        Group group = groups.get(key);
        if (group == null) {
            reply.accept(GIVEN_UP);
        } else {
            deadlines.set(key, clock.millis() + PATIENCE_MILLIS);
            action.accept(group);
        }
    }

    private void append(Key key, Append append, Consumer<Restored> reply) {
        with(key, reply, group -> {
            SessionShard shard = group.backlogs.get(0).shard();
            if (!shard.isOpen() || !shard.hasRoom()) {
                // The restore ends here, and the cluster needs the room back.
                deadlines.set(key, clock.millis());
                reply.accept(shard.isOpen() ? full(shard) : GIVEN_UP);
                return;
            }
            if (append.page > group.lastPage) {
                group.lastPage = append.page;
                append.messages.forEach(message -> BacklogCopies.append(group.backlogs, message));
            }
            storage.whenStored(() -> reply.accept(Restored.NOTHING), () -> reply.accept(DISK_FAILS));
        });
    }

    private void commit(Group group, Consumer<Restored> reply) {
        group.committers.add(reply);
        if (group.committed) {
            reply.accept(group.outcome);
        } else if (group.committers.size() == 1) {
            Countdown sessions = new Countdown(() -> {
                group.committed = true;
                group.images.clear();
                group.backlogs.clear();
                group.committers.forEach(committer -> committer.accept(group.outcome));
            });
            for (int i = 0; i < group.images.size(); i++) {
                Runnable settled = sessions.add();
                settle(group.images.get(i), group.backlogs.get(i), outcome -> {
                    group.outcome = group.outcome.plus(outcome);
                    settled.run();
                });
            }
            sessions.start();
        }
    }

    private void settle(SessionImage image, Backlog backlog, Consumer<Restored> done) {
        admin.claim(image.clientId(), (holdings, release) -> {
            Countdown ready = new Countdown(peers.inThisView(() -> {
                release.run();
                done.accept(Restored.ONE);
            }));
            // It is past arriving if an earlier view got that far.
            if (backlog.session().state() == Backlog.State.ARRIVING) {
                Restored obstacle = obstacle(image, backlog, holdings.values());
                if (obstacle != null) {
                    backlogs.abandon(backlog);
                    release.run();
                    done.accept(obstacle);
                    return;
                }
                install(image, backlog, ready);
            }
            Runnable stored = ready.add();
            storage.whenStored(() -> lease.then(stored));
            ready.start();
        });
    }

    private @Nullable Restored obstacle(
            SessionImage image, Backlog backlog, Collection<ClientIdLock.Holding> holdings) {
        if (holdings.stream().anyMatch(holding -> holding.session().isPresent())) {
            return Restored.KEPT;
        } else if (image.expired(clock.epochMillis())) {
            return Restored.EXPIRED;
        } else if (!table.hasMemory()) {
            return Restored.failure("a broker has no room for more sessions (limits.session-memory)");
        }
        return backlog.shard().isOpen() ? null : GIVEN_UP;
    }

    private void install(SessionImage image, Backlog backlog, Countdown advertised) {
        Session session = new Session(backlog);
        for (SessionImage.Subscription stored : image.subscriptions()) {
            SessionSubscription subscription = index.add(session, stored.options());
            table.store(subscription, stored.options());
            backlog.setRetainedAfter(
                    Objects.requireNonNull(subscription.span),
                    stored.retainedAfter().orElse(null));
            index.advertise(subscription, advertised.add());
        }
        BacklogCopies.complete(backlog, entry(image, Backlog.State.CURRENT));
        index.presenceChanged(session);
        table.addOffline(session);
    }

    /** It has no clean start, so if the lost original ever returns, what waited in that is delivered too. */
    private Entries.SessionEntry entry(SessionImage image, Backlog.State state) {
        return new Entries.SessionEntry(
                image.clientId(),
                image.user(),
                state,
                clock.epochMillis(),
                0,
                image.expirySeconds(),
                image.offlineSinceMillis(),
                false);
    }

    private static Restored full(SessionShard shard) {
        return Restored.failure("a broker can store no more, since " + shard.whyFull());
    }
}
