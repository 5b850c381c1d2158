package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlogs;
import io.skipcast.node.backlog.Entries;
import io.skipcast.node.backlog.SessionShard;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.OfflineRights;
import io.skipcast.node.model.PresenceFormat;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.Will;
import io.skipcast.node.queue.UserBudget;
import io.skipcast.node.queue.UserBudget.Use;
import io.skipcast.node.retained.RetainedStore;
import io.skipcast.node.routing.publish.Pipeline;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.rpc.Slices;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Stats;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Wills, from CONNECT until they are withdrawn or published. They are stored, so that they outlive the broker. */
final class Wills {
    /** An estimate of the memory of a will, less its message. */
    private static final int WILL_BYTES = 200;
    /** Beyond this on their way, wills wait. Nothing else would push them back, and publishers would queue behind them. */
    private static final long WINDOW_BYTES = 1 << 20;

    /** A will, and where it is stored. */
    static final class Armed {
        final SessionShard shard;
        private final Entries.WillEntry entry;
        private long key;
        private boolean allowed = true;

        private Armed(SessionShard shard, long key, Entries.WillEntry entry) {
            this.shard = shard;
            this.key = key;
            this.entry = entry;
        }
    }

    private final Backlogs backlogs;
    private final Pipeline pipeline;
    private final Slices slices;
    private final Clock clock;
    private final Stats stats;
    private final long limitBytes;
    private final UserBudget users;
    private final RetainedStore retained;
    private final OfflineRights rights;
    private final @Nullable PresenceFormat presence;
    private final Map<SessionShard, UserBudget.Account> accounts = new HashMap<>();
    private final BiConsumer<String, InternalMessage> onPublished;
    private final Map<String, Armed> delayed = new HashMap<>();
    private final Deadlines<String> deadlines = new Deadlines<>();
    private final Map<String, Integer> onTheirWay = new HashMap<>();
    private final List<Armed> adopted = new ArrayList<>();
    private final Map<SessionShard, Long> bytesByShard = new HashMap<>();
    /** The wills that are due and wait for room, by client id. */
    private final Map<String, List<Armed>> waiting = new LinkedHashMap<>();

    private long bytesOnTheirWay;

    Wills(
            Backlogs backlogs,
            Pipeline pipeline,
            Slices slices,
            Clock clock,
            Stats stats,
            long limitBytes,
            UserBudget users,
            RetainedStore retained,
            OfflineRights rights,
            @Nullable PresenceFormat presence,
            BiConsumer<String, InternalMessage> onPublished) {
        this.presence = presence;
        this.users = users;
        this.retained = retained;
        this.rights = rights;
        this.backlogs = backlogs;
        this.pipeline = pipeline;
        this.slices = slices;
        this.clock = clock;
        this.stats = stats;
        this.limitBytes = limitBytes;
        this.onPublished = onPublished;
    }

    /** It counts a refusal. */
    boolean haveRoomFor(String user, Will will) {
        boolean room = weight(will)
                        + bytesByShard.values().stream()
                                .mapToLong(Long::longValue)
                                .sum()
                <= limitBytes;
        stats.add(Count.REFUSED_WILLS, room ? 0 : 1);
        return room && users.grantsWill(user, weight(will));
    }

    /** A retained will is not refused once it is due, so it must fit its user's share now. A new view cancels the answer. */
    void askShareToRetain(ConnectRequest request, Consumer<Boolean> granted) {
        Will will = request.will();
        if (will == null || !will.message().retain() || request.user().isEmpty()) {
            granted.accept(true);
        } else {
            retained.askShare(will.message(), request.user(), granted);
        }
    }

    Armed arm(ConnectRequest request, Will will) {
        long delaySeconds = Math.min(will.delaySeconds(), request.expirySeconds());
        Entries.WillEntry entry = new Entries.WillEntry(
                request.clientId(), request.user(), new Will(will.message(), delaySeconds, will.lifetimeSeconds()));
        SessionShard home = backlogs.home();
        return count(new Armed(home, home.addWill(entry), entry));
    }

    /** A will that is not allowed leaves the disk, where a crash would set it off. It keeps its room, in case the right returns. */
    void allow(Armed will, boolean allowed) {
        if (allowed && !will.allowed) {
            will.key = will.shard.addWill(will.entry);
        } else if (!allowed) {
            will.shard.deleteWill(will.key);
        }
        will.allowed = allowed;
    }

    void withdraw(Armed will) {
        will.shard.deleteWill(will.key);
        bytesByShard.computeIfPresent(will.shard, (shard, bytes) -> bytes - charge(will));
        UserBudget.Account account = accounts.get(will.shard);
        if (account != null) {
            account.add(will.entry.user(), Use.WILL_BYTES, -charge(will));
        }
    }

    /** The will goes out after its delay, or when its session ends if that is sooner. */
    void trigger(Armed will, long expirySeconds) {
        if (!will.shard.isOpen()) {
            return;
        }
        long delaySeconds = Math.min(will.entry.will().delaySeconds(), expirySeconds);
        if (delaySeconds == 0 || delayed.putIfAbsent(will.entry.clientId(), will) != null) {
            publish(will);
        } else {
            deadlines.set(will.entry.clientId(), clock.millis() + 1_000 * delaySeconds);
        }
    }

    /** Publishes another message now. The stored one stays until then, in case this broker does not. */
    void publishInstead(Armed will, InternalMessage message) {
        trigger(new Armed(will.shard, will.key, entryFor(will, message, 0)), 0);
    }

    /** Replaces a will by one that goes out after a delay, unless its client returns. */
    void postpone(Armed will, InternalMessage message, long delaySeconds) {
        withdraw(will);
        if (will.shard.isOpen()) {
            Entries.WillEntry entry = entryFor(will, message, delaySeconds);
            trigger(count(new Armed(will.shard, will.shard.addWill(entry), entry)), delaySeconds);
        }
    }

    /** Publishes a message about a client now, in order with its wills. */
    void publishUnstored(ConnectRequest client, InternalMessage message) {
        sendWaiting(client.clientId());
        send(new Entries.WillEntry(client.clientId(), client.user(), new Will(message, 0, Will.UNLIMITED)), () -> {});
    }

    boolean hasDelayed(String clientId) {
        return delayed.containsKey(clientId);
    }

    boolean noneWaiting() {
        return waiting.isEmpty();
    }

    /** A client that resumes its session cancels its delayed will. One that ends it sends the will off. */
    void clientReturned(String clientId, String user, boolean cleanStart) {
        Armed will = delayed.get(clientId);
        if (will != null && will.entry.user().equals(user)) {
            delayed.remove(clientId);
            deadlines.cancel(clientId);
            if (cleanStart) {
                publish(will);
            } else {
                withdraw(will);
            }
        }
        sendWaiting(clientId);
    }

    /** Waits for a client's will, so that its "offline" cannot overtake what the client publishes on another broker. */
    void afterWillOf(String clientId, Runnable action) {
        sendWaiting(clientId);
        if (onTheirWay.containsKey(clientId)) {
            pipeline.afterPublishedBy(clientId, action);
        } else {
            action.run();
        }
    }

    /** A shard with wills changes hands only when its broker has gone, and so have their clients' connections. */
    void adopt(SessionShard shard, long key, Entries.WillEntry entry) {
        adopted.add(count(new Armed(shard, key, entry)));
    }

    void triggerAdopted() {
        adopted.forEach(will -> trigger(will, Long.MAX_VALUE));
        adopted.clear();
    }

    /** The shard's next owner publishes its wills. */
    void closing(SessionShard shard) {
        bytesByShard.remove(shard);
        UserBudget.Account account = accounts.remove(shard);
        if (account != null) {
            account.close();
        }
        adopted.removeIf(will -> will.shard == shard);
        waiting.values().forEach(wills -> wills.removeIf(will -> will.shard == shard));
        waiting.values().removeIf(List::isEmpty);
        for (Armed will : List.copyOf(delayed.values())) {
            if (will.shard == shard) {
                delayed.remove(will.entry.clientId());
                deadlines.cancel(will.entry.clientId());
            }
        }
    }

    void tick() {
        deadlines.runDue(clock.millis(), clientId -> publish(Objects.requireNonNull(delayed.remove(clientId))));
    }

    private Armed count(Armed will) {
        bytesByShard.merge(will.shard, charge(will), Long::sum);
        accounts.computeIfAbsent(will.shard, shard -> users.open())
                .add(will.entry.user(), Use.WILL_BYTES, charge(will));
        return will;
    }

    private static Entries.WillEntry entryFor(Armed will, InternalMessage message, long delaySeconds) {
        return new Entries.WillEntry(
                will.entry.clientId(), will.entry.user(), new Will(message, delaySeconds, Will.UNLIMITED));
    }

    /** A presence event is part of its connection, and takes no room from clients' own wills. */
    private static long charge(Armed will) {
        return isPresenceEvent(will.entry.will()) ? 0 : weight(will.entry.will());
    }

    /** No client may publish there. */
    private static boolean isPresenceEvent(Will will) {
        return will.message().topic().startsWith(PresenceFormat.PREFIX);
    }

    private static long weight(Will will) {
        return WILL_BYTES + (long) will.message().weight();
    }

    private void publish(Armed will) {
        waiting.computeIfAbsent(will.entry.clientId(), id -> new ArrayList<>(1)).add(will);
        fillWindow();
    }

    private void fillWindow() {
        while (bytesOnTheirWay < WINDOW_BYTES && !waiting.isEmpty()) {
            sendWaiting(waiting.keySet().iterator().next());
        }
    }

    /** A client that is back does not wait for room, since its will must go before what it publishes now. */
    private void sendWaiting(String clientId) {
        List<Armed> wills = waiting.remove(clientId);
        if (wills != null) {
            wills.forEach(will -> send(will.entry, () -> withdraw(will)));
        }
    }

    private void send(Entries.WillEntry entry, Runnable finished) {
        Will will = entry.will();
        // The right may have gone during its delay, or while its broker was down.
        if (!isPresenceEvent(will)
                && !rights.mayWrite(
                        entry.clientId(), entry.user(), will.message().topic())) {
            stats.add(Count.PUBLISHES_DENIED, 1);
            finished.run();
            return;
        }
        InternalMessage message = dated(will);
        onTheirWay.merge(entry.clientId(), 1, Integer::sum);
        bytesOnTheirWay += weight(will);
        pipeline.publishWill(message, entry.clientId(), entry.user(), outcome -> {
            onTheirWay.computeIfPresent(entry.clientId(), (id, count) -> count == 1 ? null : count - 1);
            bytesOnTheirWay -= weight(will);
            if (!waiting.isEmpty()) {
                slices.nextTurn(this::fillWindow);
            }
            // If the broker has stopped, the will stays in its shard for the next owner.
            if (outcome != PublishOutcome.UNAVAILABLE) {
                stats.add(Count.WILLS_PUBLISHED, isPresenceEvent(will) ? 0 : 1);
                onPublished.accept(entry.clientId(), message);
                finished.run();
            }
        });
    }

    private InternalMessage dated(Will will) {
        if (presence != null && isPresenceEvent(will)) {
            return presence.stamped(will.message(), clock.epochMillis());
        }
        return will.lifetimeSeconds() == Will.UNLIMITED
                ? will.message()
                : will.message().expiringAt(clock.epochMillis() + 1_000 * will.lifetimeSeconds());
    }
}
