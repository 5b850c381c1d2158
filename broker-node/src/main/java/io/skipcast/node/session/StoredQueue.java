package io.skipcast.node.session;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.queue.Backlog;
import io.skipcast.node.session.SessionImage.Stage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A stored session's QoS 1 and 2 messages, from when they are queued until the client has acknowledged them. A message's
 * packet id follows from its position in the queue, so it is the same after any restart or move.
 */
final class StoredQueue {
    private static final int PACKET_IDS = 65_535;

    private static final class Item extends Backlog.Item {
        final long position;
        final QueueStore.Hold hold;
        /** Null if a handover must carry it whatever its id, because no other broker was sent it for this session. */
        final @Nullable RoutedMessage parcel;

        Stage stage = Stage.WAITING;
        boolean sentOnThisConnection;

        Item(
                InternalMessage message,
                DeliveryOptions grant,
                long position,
                QueueStore.Hold hold,
                @Nullable RoutedMessage parcel) {
            super(message, grant);
            this.position = position;
            this.hold = hold;
            this.parcel = parcel;
        }

        int packetId() {
            return (int) ((position - 1) % PACKET_IDS) + 1;
        }
    }

    private final QueueStore store;
    private final long sessionKey;
    private final long cursorKey;
    private final Backlog<Item> waiting;
    private final Map<Integer, Item> inFlight = new LinkedHashMap<>();
    private final Deque<Item> toResend = new ArrayDeque<>(0);
    private @Nullable Client client;

    /** Set while no new message may be sent. */
    private @Nullable Runnable whenAcknowledged;

    private int quota;
    private long inFlightBytes;
    private long lastPosition;
    private long sentUpTo;
    private long firstExpiryMillis = Long.MAX_VALUE;

    StoredQueue(QueueStore store, long sessionKey) {
        this.store = store;
        this.sessionKey = sessionKey;
        this.cursorKey = store.ledger.newKey();
        this.waiting = new Backlog<>(store.budget, item -> store.letGo(item.hold));
    }

    int size() {
        return waiting.size() + inFlight.size();
    }

    long bytes() {
        return waiting.bytes() + inFlightBytes;
    }

    /** Whether messages wait behind those in flight. */
    boolean backedUp() {
        return !waiting.isEmpty();
    }

    long lastPosition() {
        return lastPosition;
    }

    /** False if the queue is full and its policy is to disconnect. */
    boolean offer(InternalMessage message, DeliveryOptions grant, @Nullable RoutedMessage parcel) {
        Item item = item(message, grant, ++lastPosition, parcel);
        if (waiting.isEmpty()
                && toResend.isEmpty()
                && hasRoomFor(item)
                && message.expiresAtMillis() == InternalMessage.NEVER_EXPIRES) {
            launch(item);
            return true;
        }
        boolean taken = enqueue(item);
        pump();
        return taken;
    }

    void restore(List<SessionImage.Queued> queue, long last) {
        for (SessionImage.Queued queued : queue) {
            Item item = item(queued.message(), queued.grant(), queued.position(), null);
            if (queued.stage() == Stage.WAITING) {
                enqueue(item);
            } else {
                markInFlight(item, queued.stage());
            }
        }
        lastPosition = last;
        checkpoint();
    }

    /** The queue without the messages that come after their origin's sequence number in {@code cut}. */
    List<SessionImage.Queued> export(Map<Long, Long> cut) {
        List<Item> items = new ArrayList<>(inFlight.values());
        waiting.forEach(item -> {
            if (item.parcel == null
                    || item.parcel.sequence() <= cut.getOrDefault(item.parcel.origin(), Long.MAX_VALUE)) {
                items.add(item);
            }
        });
        return items.stream()
                .map(item -> new SessionImage.Queued(item.position, item.message, item.grant, item.stage))
                .toList();
    }

    void connect(Client connected, int window) {
        client = connected;
        quota = window;
        toResend.addAll(inFlight.values());
        pump();
    }

    /** Sends no new message until it is released or disconnected, and calls back when none is in flight. */
    void hold(Runnable acknowledged) {
        whenAcknowledged = acknowledged;
        reportAcknowledged();
    }

    void release() {
        whenAcknowledged = null;
        pump();
    }

    void disconnect() {
        client = null;
        whenAcknowledged = null;
        toResend.clear();
        inFlight.values().forEach(item -> item.sentOnThisConnection = false);
    }

    void completed(int packetId) {
        Item item = inFlight.remove(packetId);
        if (item == null) {
            return;
        }
        if (item.sentOnThisConnection) {
            quota++;
        } else {
            toResend.remove(item);
        }
        inFlightBytes -= item.message.weight();
        store.letGo(item.hold);
        store.progressed(this);
        pump();
        reportAcknowledged();
    }

    void received(int packetId) {
        Item item = inFlight.get(packetId);
        if (item != null && item.grant.qos(item.message) == 2) {
            item.stage = Stage.RELEASED;
            transmit(item, false);
        } else if (client != null) {
            client.releaseStored(packetId);
        }
    }

    void checkpoint() {
        store.ledger.put(
                cursorKey,
                new Entries.CursorEntry(sessionKey, sentUpTo, positions(Stage.SENT), positions(Stage.RELEASED)));
    }

    /** Drops what has expired. False if nothing that is left ever will. */
    boolean sweep(long nowMillis) {
        if (nowMillis >= firstExpiryMillis) {
            waiting.dropExpired(nowMillis);
            firstExpiryMillis = Long.MAX_VALUE;
            waiting.forEach(this::noteExpiry);
        }
        return firstExpiryMillis != Long.MAX_VALUE;
    }

    /** Lets go of every message, and says how many there were. */
    int clear() {
        int size = size();
        waiting.forEach(item -> {
            waiting.remove(item);
            store.letGo(item.hold);
        });
        inFlight.values().forEach(item -> store.letGo(item.hold));
        inFlight.clear();
        store.forget(this);
        store.ledger.delete(cursorKey);
        return size;
    }

    private Item item(InternalMessage message, DeliveryOptions grant, long position, @Nullable RoutedMessage parcel) {
        return new Item(
                message, grant, position, store.hold(message, new Entries.Place(sessionKey, position, grant)), parcel);
    }

    private boolean enqueue(Item item) {
        if (item.message.expiresAtMillis() != InternalMessage.NEVER_EXPIRES) {
            noteExpiry(item);
            store.holdsExpiring(this);
        }
        return waiting.offer(item);
    }

    private void noteExpiry(Item item) {
        if (item.message.expiresAtMillis() != InternalMessage.NEVER_EXPIRES) {
            firstExpiryMillis = Math.min(firstExpiryMillis, item.message.expiresAtMillis());
        }
    }

    private void reportAcknowledged() {
        if (whenAcknowledged != null && inFlight.isEmpty()) {
            whenAcknowledged.run();
        }
    }

    private void pump() {
        while (client != null && quota > 0 && !toResend.isEmpty()) {
            send(toResend.removeFirst(), true);
        }
        while (client != null && quota > 0 && !waiting.isEmpty()) {
            Item next = waiting.peek(store.clock.epochMillis());
            if (next == null || !hasRoomFor(next)) {
                return;
            }
            waiting.remove(next);
            launch(next);
        }
    }

    private boolean hasRoomFor(Item item) {
        return client != null
                && whenAcknowledged == null
                && quota > 0
                && inFlightBytes <= store.budget.clientBytes() / 4
                && !inFlight.containsKey(item.packetId());
    }

    private void launch(Item item) {
        markInFlight(item, Stage.SENT);
        store.progressed(this);
        send(item, false);
    }

    private void markInFlight(Item item, Stage stage) {
        item.stage = stage;
        inFlight.put(item.packetId(), item);
        inFlightBytes += item.message.weight();
        sentUpTo = item.position;
    }

    private void send(Item item, boolean duplicate) {
        quota--;
        item.sentOnThisConnection = true;
        transmit(item, duplicate);
    }

    /**
     * A client never gets what the journal lacks, or after a crash it could be sent an older message next. A QoS 2
     * packet also waits for the checkpoint that holds its state.
     */
    private void transmit(Item item, boolean duplicate) {
        Client to = Objects.requireNonNull(client);
        Stage stage = item.stage;
        if (item.grant.qos(item.message) == 2) {
            store.checkpointSoon(this);
        }
        store.afterStored(() -> transmitIfCurrent(to, item, stage, duplicate));
    }

    private void transmitIfCurrent(Client to, Item item, Stage stage, boolean duplicate) {
        if (client != to || item.stage != stage || inFlight.get(item.packetId()) != item) {
            return;
        }
        if (stage == Stage.RELEASED) {
            to.releaseStored(item.packetId());
        } else {
            to.deliverStored(item.message, item.grant, item.packetId(), duplicate);
        }
    }

    private List<Long> positions(Stage stage) {
        return inFlight.values().stream()
                .filter(item -> item.stage == stage)
                .map(item -> item.position)
                .toList();
    }
}
