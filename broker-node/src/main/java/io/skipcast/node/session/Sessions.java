package io.skipcast.node.session;

import io.skipcast.node.membership.Parts;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.retained.RetainedReads;
import io.skipcast.node.retained.RetainedStore;
import io.skipcast.node.routing.LocalDelivery;
import io.skipcast.node.routing.PublishFlush;
import io.skipcast.node.routing.Router;
import io.skipcast.node.stats.Count;
import io.skipcast.node.storage.Estate;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Assembles this package, and is the node's one way into it. */
public final class Sessions {
    private final Parts parts;
    private final PublishFlush barrier;
    private final SubscriptionIndex index;
    private final Deduplicator progress;
    private final QueueStore queues;
    private final RetainedReads retained;
    private final Dispatcher dispatcher;
    private final Qos2Receiver publishes;
    private final Wills wills;
    private final Relocation relocation;
    private final SessionTable table;
    private final SessionBinder presence;
    private final DuplicateSessionResolver rivals;
    private final ConnectHandler admissions;
    private final Adoption adoption;
    private final SessionConnection.Services services;

    public Sessions(
            Parts parts,
            SessionOptions options,
            Router router,
            RetainedStore retainedStore,
            QueueBudget budget,
            Audience.Factory audiences,
            BiConsumer<String, InternalMessage> onWillPublished) {
        this.parts = parts;
        barrier = router.barrier();
        wills = new Wills(parts, router.pipeline(), onWillPublished);
        relocation = new Relocation(parts, wills);
        index = new SubscriptionIndex(router.advertiser(), relocation);
        progress = new Deduplicator(parts.ledger());
        queues = new QueueStore(parts, budget);
        retained = new RetainedReads(parts, retainedStore, barrier, budget.clientBytes());
        dispatcher = new Dispatcher(index, progress, queues, retained, audiences, parts.stats());
        publishes = new Qos2Receiver(parts, router.pipeline());
        table = new SessionTable(parts, index, queues, progress, publishes, relocation, options.memoryBytes());
        presence = new SessionBinder(parts, table, index, wills, relocation, options.maxInFlight());
        Handover handover = new Handover(parts, barrier, table, index, queues, presence);
        rivals = new DuplicateSessionResolver(parts, table, handover);
        admissions =
                new ConnectHandler(parts, new ClientIdLock(parts, table, wills), handover, rivals, table, presence);
        adoption = new Adoption(table, index, progress, wills, rivals, handover);
        services = new SessionConnection.Services(
                publishes,
                new SubscribeHandler(parts, index, table, retained, dispatcher, options.maxSubscriptions()),
                presence);
    }

    public LocalDelivery recipient() {
        return dispatcher;
    }

    /** Admits a client, or turns it away if there is a {@code refusal}. */
    public ClientHandle connect(Client client, ConnectRequest login, @Nullable DisconnectReason refusal) {
        SessionConnection attachment = new SessionConnection(client, login, services);
        presence.connections().add(attachment);
        if (refusal == null) {
            admissions.admit(attachment);
        } else {
            presence.dismiss(attachment, refusal);
        }
        return attachment;
    }

    /** Sends a client to another broker, without touching its session. */
    public ClientHandle refer(MovableClient client, ConnectRequest login, String address) {
        SessionConnection attachment = new SessionConnection(client, login, services);
        attachment.end();
        parts.stats().add(Count.CLIENTS_REDIRECTED, 1);
        client.refer(address);
        return attachment;
    }

    public Relocation relocation() {
        return relocation;
    }

    /** Sees off up to {@code limit} more connections, the oldest first. Those that can be moved are. */
    public void evacuate(int limit, Function<ConnectRequest, String> destination) {
        List<SessionConnection> next = presence.connections().stream()
                .filter(attachment -> !attachment.evacuated)
                .limit(limit)
                .toList();
        for (SessionConnection attachment : next) {
            attachment.evacuated = true;
            if (!relocation.evacuate(attachment, destination)) {
                presence.dismiss(attachment, DisconnectReason.SHUTTING_DOWN);
            }
        }
    }

    /** Dismisses up to {@code limit} connections, the oldest first. */
    public void dismiss(int limit, DisconnectReason reason) {
        presence.connections().stream()
                .limit(limit)
                .toList()
                .forEach(attachment -> presence.dismiss(attachment, reason));
    }

    /** False if the client is not connected here. */
    public boolean disconnect(String clientId) {
        Session session = table.find(clientId);
        SessionConnection attachment = session == null ? null : session.attachment;
        if (attachment != null) {
            presence.dismiss(attachment, DisconnectReason.ADMINISTRATIVE);
        }
        return attachment != null;
    }

    /** Whether no client is connected or being admitted. */
    public boolean deserted() {
        return presence.connections().isEmpty() && admissions.idle();
    }

    public List<ClientInfo> list(String afterClientId, int limit) {
        NavigableMap<String, Session> page = new TreeMap<>();
        for (Session session : table.all()) {
            if (session.clientId.compareTo(afterClientId) > 0) {
                page.put(session.clientId, session);
            }
            if (page.size() > limit) {
                page.pollLastEntry();
            }
        }
        return page.values().stream().map(ClientInfo::of).toList();
    }

    /** The connected clients with the most bytes in their stored queues, the worst first. */
    public List<ClientInfo> backlogs(int limit) {
        return table.all().stream()
                .filter(session -> session.client != null && session.queue != null && session.queue.backedUp())
                .map(ClientInfo::of)
                .sorted(Comparator.comparingLong(ClientInfo::queuedBytes).reversed())
                .limit(limit)
                .toList();
    }

    public int sessionCount() {
        return table.all().size();
    }

    public int subscriptionCount() {
        return index.size();
    }

    /** The weight of the requests that wait for a subscription to be acknowledged. */
    public long waitingBytes() {
        return services.waitingBytes;
    }

    public void installed() {
        admissions.installed();
        retained.installed();
    }

    /** The sessions and wills in the journal of an earlier life whose client ids pass the test. */
    public Estate estate(long broker, SortedMap<Long, byte[]> journal, Predicate<String> mine, int stepSize) {
        return adoption.estate(broker, journal, mine, stepSize);
    }

    /** Journals some of the adopted sessions' messages. True once none is left. */
    public boolean journalSomeAdopted(int stepSize) {
        return queues.commitSome(stepSize * Adoption.PLACES_PER_SESSION);
    }

    /** Call when all is adopted. Afterwards each session has one copy in the cluster. */
    public void settleRivals(Runnable done) {
        rivals.settle(done);
    }

    public void activated() {
        rivals.activated();
        publishes.resumeInterrupted();
        table.expire();
        wills.triggerAdopted();
        barrier.pass(sequences -> progress.catchUp(parts.peers().members()));
    }

    public void tick() {
        queues.tick();
        relocation.tick();
        if (parts.serving().now()) {
            table.expire();
            wills.tick();
        }
    }

    /** Gives back the memory that the queues have drawn from the broker's budget, which outlives a node. */
    public void releaseQueues() {
        admissions.installed();
        List.copyOf(table.all()).forEach(table::forget);
    }

    /** Writes down how far every queue has got. */
    public void checkpoint() {
        queues.checkpointAll();
    }

    /** Does what the turn's events have made possible. False if there was nothing to do. */
    public boolean advance() {
        List<Session> overflowed = dispatcher.takeOverflowed();
        for (Session session : overflowed) {
            if (session.attachment != null && session.client != null) {
                presence.dismiss(session.attachment, DisconnectReason.QUEUE_FULL);
            }
        }
        boolean moved = queues.flush();
        moved |= retained.flush();
        return moved || !overflowed.isEmpty();
    }

    public void endTurn() {
        progress.endTurn();
    }
}
