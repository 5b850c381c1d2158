package io.skipcast.node.backlog;

import io.skipcast.node.client.AckKind;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.pacing.TopicPacer;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.storage.log.LogRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends a stored session's QoS 1 and 2 messages for as long as one connection lasts.
 *
 * <p>A session that is <em>caught up</em> is handed each message as it is stored. One that <em>lags</em> is only a
 * position in the log, and reads a page whenever its client has room. It starts to collect new messages as it asks for a
 * page of its own backlog. If that page reaches the point where they begin, it is caught up.
 */
public final class BacklogSender {
    /** Beyond this a caught-up session stops collecting, and lags. */
    private static final long MAX_READY_BYTES = 4 << 20;

    private static final int MIN_PAGE_COUNT = 16;
    /** How long a returning client's paced messages wait for the rest of its backlog, which may have newer ones. */
    private static final long CATCH_UP_MILLIS = 1_000;

    private record Ready(
            PartReader part, BacklogPage.Item item, boolean borrowed, InFlightWindow.@Nullable Sent earlier) {}

    private final Backlog backlog;
    private final ConnectedClient client;
    private final Consumer<Runnable> whenDrained;
    private final Supplier<TopicPacer> connectionPacer;
    private final long startedMillis;
    private final Transmissions transmissions;
    private final InFlightWindow window;
    /** Oldest first, and the session's own last. */
    private final List<PartReader> parts = new ArrayList<>(1);

    private final PartReader own;
    private final Deque<Ready> ready = new ArrayDeque<>(0);
    /** Set from the first message with {@code max-rate} on. */
    private @Nullable TopicPacer pacer;

    private long readyBytes;
    private boolean collecting;
    private boolean reading;
    private boolean pumping;
    private boolean progressed;
    private boolean closed;
    /** Set while no new message may be sent. */
    private @Nullable Runnable whenAcknowledged;

    private @Nullable Runnable whenIdle;

    BacklogSender(
            Backlog backlog,
            List<Cursor.Remnant> remnants,
            ConnectedClient client,
            int receiveMaximum,
            Consumer<Runnable> whenDrained,
            Supplier<TopicPacer> connectionPacer,
            Transmissions transmissions) {
        this.backlog = backlog;
        this.client = client;
        this.whenDrained = whenDrained;
        this.connectionPacer = connectionPacer;
        this.transmissions = transmissions;
        startedMillis = transmissions.clock.millis();
        window = new InFlightWindow(
                receiveMaximum, backlog.shard.context.budget.clientBytes() / 4, backlog.cursor.lastPacketId());
        for (Cursor.Part saved : PartReader.partsOf(backlog.cursor, remnants)) {
            PartReader part = new PartReader(saved);
            saved.unacknowledged().stream()
                    .filter(sent -> sent.stage() != Cursor.Stage.HELD)
                    .forEach(sent -> window.restore(part, sent));
            boolean gone = !part.isOwn()
                    && remnants.stream().noneMatch(remnant -> remnant.address().equals(part.address));
            if (gone) {
                part.trimmedTo = Long.MAX_VALUE;
            }
            parts.add(part);
        }
        own = parts.get(parts.size() - 1);
    }

    /** Whether messages wait behind those in flight. */
    public boolean isBackedUp() {
        return !collecting || reading || !ready.isEmpty();
    }

    /** Sends no new message until it is released or closed, and calls back when none is in flight. */
    public void hold(Runnable acknowledged) {
        whenAcknowledged = acknowledged;
        pump();
    }

    public void release() {
        whenAcknowledged = null;
        pump();
    }

    /** Calls back once every stored message has been sent. */
    public void whenIdle(Runnable idle) {
        whenIdle = idle;
        pump();
    }

    /** Hears of a message that was just stored for the session. */
    public void offer(long sequence, InternalMessage message, DeliveryOptions options, boolean ruled) {
        if (!collecting) {
            return;
        }
        BacklogPage.Item item = new BacklogPage.Item(sequence, LogRecord.LOCAL, message, options, ruled);
        if (!reading && ready.isEmpty() && mayStartOne()) {
            send(own, item);
        } else if (readyBytes < MAX_READY_BYTES && backlog.shard.context.budget.borrow(message)) {
            ready.add(new Ready(own, item, true, null));
            readyBytes += message.weight();
        } else {
            collecting = false;
            if (reading) {
                dropReady();
            } else {
                own.readFrom = sequence;
                pump();
            }
        }
    }

    /** Hears that a message in one of its feeds is not for it, so that its place moves on all the same. */
    public void passedOver() {
        markProgress();
    }

    /** False if the acknowledgement is of the wrong kind for its packet id. One for an id that is not in use is ignored. */
    public boolean acknowledged(AckKind kind, int packetId) {
        InFlightWindow.Sent sent = window.get(packetId);
        if (sent == null || !sent.transmitted) {
            if (kind == AckKind.PUBREC && sent == null) {
                client.releaseStored(packetId);
            }
            return true;
        }
        boolean fits = switch (kind) {
            case PUBACK -> sent.stage == Cursor.Stage.AT_QOS_1;
            case PUBREC -> sent.stage != Cursor.Stage.AT_QOS_1;
            case REFUSED -> sent.stage == Cursor.Stage.AT_QOS_2;
            case PUBCOMP -> sent.stage == Cursor.Stage.RELEASED;
            case SKIPPED -> true;
        };
        if (fits && kind == AckKind.PUBREC) {
            sendRelease(sent);
        } else if (fits) {
            window.remove(sent);
            finished(sent.part, sent.sequence, sent.weight, sent.ruled);
            pump();
        }
        return fits;
    }

    public void close() {
        checkpoint();
        closed = true;
        dropReady();
        backlog.sender = null;
    }

    void start() {
        List.copyOf(window.all()).stream()
                .filter(sent -> sent.stage == Cursor.Stage.RELEASED)
                .forEach(this::sendRelease);
        pump();
    }

    void checkpointIfProgressed() {
        progressed = false;
        checkpoint();
    }

    /** Writes down the session's place, and lets go of what lies before it. */
    void checkpoint() {
        if (closed) {
            return;
        }
        if (ready.isEmpty() && !reading && collecting) {
            own.next = backlog.shard.store.nextSequence();
            if (window.all().isEmpty() && own.held().isEmpty()) {
                backlog.recount(0, 0);
            }
        }
        for (PartReader part : List.copyOf(parts)) {
            if (part != own) {
                trim(part);
            }
        }
        List<Cursor.Part> saved =
                parts.stream().map(part -> part.save(window.pack(part))).toList();
        backlog.cursor = new Cursor(
                saved.size() == 1 ? List.of() : saved.subList(0, saved.size() - 1),
                saved.get(saved.size() - 1),
                window.lastPacketId());
        backlog.raiseFloor(window.floor(own));
    }

    private void trim(PartReader remnant) {
        boolean done = remnant.next == PartReader.END
                && remnant.held().isEmpty()
                && window.all().stream().noneMatch(sent -> sent.part == remnant);
        long floor = done ? Long.MAX_VALUE : window.floor(remnant);
        if (done && remnant.trimmedTo == Long.MAX_VALUE) {
            parts.remove(remnant);
        } else if (floor > remnant.trimmedTo && !remnant.trimming) {
            remnant.trimming = true;
            transmissions.remnants.trim(
                    new Remnants.Trim(remnant.address, floor, Math.max(0, remnant.count), Math.max(0, remnant.bytes)),
                    () -> {
                        remnant.trimming = false;
                        remnant.trimmedTo = floor;
                        markProgress();
                    });
        }
    }

    private boolean mayStartOne() {
        return whenAcknowledged == null && window.hasRoom() && window.isNextIdFree();
    }

    private void pump() {
        if (pumping || closed) {
            return;
        }
        pumping = true;
        sendHeld();
        boolean moved = true;
        while (moved && !reading) {
            moved = ready.isEmpty() ? readIfDue() : sendNext();
        }
        sendHeld();
        pumping = false;
        if (whenAcknowledged != null && window.all().isEmpty()) {
            whenAcknowledged.run();
        }
        if (whenIdle != null && !isBackedUp()) {
            Runnable idle = whenIdle;
            whenIdle = null;
            idle.run();
        }
    }

    private void sendHeld() {
        if (pacer != null) {
            pacer.sendDue();
        }
    }

    private boolean sendNext() {
        Ready next = ready.getFirst();
        InFlightWindow.Sent earlier = next.earlier;
        if (earlier == null ? !mayStartOne() : !window.hasRoom()) {
            return false;
        }
        ready.removeFirst();
        if (next.borrowed) {
            readyBytes -= next.item.message().weight();
            backlog.shard.context.budget.giveBack(next.item.message());
        }
        if (earlier == null) {
            send(next.part, next.item);
        } else if (window.get(earlier.packetId) == earlier && earlier.stage != Cursor.Stage.RELEASED) {
            transmit(earlier, next.item, true);
        }
        return true;
    }

    private void send(PartReader part, BacklogPage.Item item) {
        assert item.sequence() >= part.next || part.held().contains(item.sequence()) : "a backlog is sent in order";
        part.next = Math.max(part.next, item.sequence() + 1);
        part.release(item.sequence());
        markProgress();
        if (item.ruled() && part == own && !backlog.ruled().claim(item.sequence())) {
            return;
        }
        if (!item.options().shared() && !client.mayReceive(item.message().topic())) {
            // A gap in the packet ids would tell the client that its "where" matched a message that it may not read.
            backlog.shard.context.stats.add(Drop.NOT_AUTHORIZED, 1);
            finished(part, item.sequence(), item.message().weight(), item.ruled());
            return;
        }
        if (pacer == null && item.options().intervalMillis() > 0) {
            pacer = connectionPacer.get();
        }
        if (pacer == null || item.options().shared() || isExpired(item.message())) {
            sendNow(part, item);
        } else {
            part.hold(item.sequence());
            pacer.offer(new PacedItem(this, part, item));
        }
    }

    boolean isReadyForHeld() {
        return mayStartOne() && (!isBackedUp() || transmissions.clock.millis() - startedMillis >= CATCH_UP_MILLIS);
    }

    void sendNow(PartReader part, BacklogPage.Item item) {
        InternalMessage message = item.message();
        markProgress();
        if (isExpired(message)) {
            backlog.shard.context.stats.add(Drop.EXPIRED, 1);
            finished(part, item.sequence(), message.weight(), item.ruled());
        } else {
            transmit(window.add(part, item.sequence(), item.options().qos(message)), item, false);
        }
    }

    private boolean isExpired(InternalMessage message) {
        return message.expiresAtMillis() != InternalMessage.NEVER_EXPIRES
                && message.expired(transmissions.clock.epochMillis());
    }

    private void transmit(InFlightWindow.Sent sent, BacklogPage.Item item, boolean duplicate) {
        window.count(sent, item.message().weight());
        sent.ruled = item.ruled();
        if (sent.stage == Cursor.Stage.AT_QOS_2) {
            transmissions.checkpointThisTurn(this);
        }
        transmissions.add(() -> {
            if (!closed && sent.stage != Cursor.Stage.RELEASED && window.get(sent.packetId) == sent) {
                sent.transmitted = true;
                client.deliverStored(item.message(), item.options(), sent.packetId, duplicate);
            }
        });
    }

    private void sendRelease(InFlightWindow.Sent sent) {
        sent.stage = Cursor.Stage.RELEASED;
        if (!sent.counted) {
            window.count(sent, 0);
        }
        transmissions.checkpointThisTurn(this);
        transmissions.add(() -> {
            if (!closed && window.get(sent.packetId) == sent) {
                client.releaseStored(sent.packetId);
            }
        });
    }

    /** What finishes a held message without sending it. */
    Runnable removalOf(PartReader part, BacklogPage.Item item) {
        long sequence = item.sequence();
        int weight = item.message().weight();
        boolean ruled = item.ruled();
        return () -> {
            part.release(sequence);
            finished(part, sequence, weight, ruled);
        };
    }

    private void finished(PartReader part, long sequence, int weight, boolean ruled) {
        if (part != own) {
            part.count--;
            part.bytes -= weight;
        } else if (ruled) {
            backlog.ruled().remove(sequence);
        } else {
            backlog.taken(weight);
        }
        markProgress();
    }

    /** True if it may have made a message ready at once. */
    private boolean readIfDue() {
        if (collecting) {
            return false;
        }
        PartReader part =
                parts.stream().filter(each -> !each.exhausted).findFirst().orElseThrow();
        for (PartReader each : parts) {
            long next = each.exhausted ? PartReader.END : Math.max(each.next, each.readFrom);
            if (next != each.next) {
                each.next = next;
                markProgress();
            }
        }
        if (!window.hasRoom()) {
            return false;
        }
        reading = true;
        if (part.trimmedTo == Long.MAX_VALUE) {
            pageCame(part, BacklogPage.GONE);
        } else if (part == own && backlog.selectFrom(own.readFrom).ceiling(own.readFrom) == Long.MAX_VALUE) {
            read(own);
        } else {
            // A client that does not read must not have pages pile up in its connection.
            whenDrained.accept(() -> read(part));
        }
        return true;
    }

    private void read(PartReader part) {
        if (closed) {
            return;
        }
        int count = Math.max(MIN_PAGE_COUNT, 2 * window.quota());
        if (part == own) {
            collecting = true;
            BacklogPage.read(backlog, own.readFrom, count, page -> pageCame(own, page));
        } else {
            transmissions.remnants.read(part.address, part.readFrom, count, page -> pageCame(part, page));
        }
    }

    private void pageCame(PartReader part, BacklogPage page) {
        if (closed) {
            return;
        }
        reading = false;
        if (!page.last() || !collecting) {
            collecting = false;
            dropReady();
        }
        part.exhausted = part != own && page.last();
        Map<Long, InFlightWindow.Sent> unsent = new LinkedHashMap<>();
        for (InFlightWindow.Sent sent : window.all()) {
            if (sent.part == part
                    && !sent.counted
                    && sent.sequence >= part.readFrom
                    && (sent.sequence < page.next() || page.last())) {
                unsent.put(sent.sequence, sent);
            }
        }
        part.releaseMissingFrom(page);
        part.readFrom = page.next();
        for (int i = page.items().size() - 1; i >= 0; i--) {
            BacklogPage.Item item = page.items().get(i);
            InFlightWindow.Sent earlier = unsent.remove(item.sequence());
            if (earlier != null
                    || part.held().contains(item.sequence())
                    || (item.sequence() >= part.next && part.admits(item.id()))) {
                ready.addFirst(new Ready(part, item, false, earlier));
            }
        }
        unsent.values().forEach(this::giveUp);
        markProgress();
        pump();
    }

    /** Its message has expired or is lost. The client may hold the packet id of one at QoS 2, so that is released. */
    private void giveUp(InFlightWindow.Sent sent) {
        if (sent.stage == Cursor.Stage.AT_QOS_1) {
            window.remove(sent);
        } else {
            sendRelease(sent);
        }
    }

    private void dropReady() {
        ready.stream()
                .filter(Ready::borrowed)
                .forEach(each -> backlog.shard.context.budget.giveBack(each.item.message()));
        ready.clear();
        readyBytes = 0;
    }

    private void markProgress() {
        if (!progressed && !closed) {
            progressed = true;
            transmissions.checkpointLater(this);
        }
    }
}
