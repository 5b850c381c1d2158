package io.skipcast.node.backlog;

import io.skipcast.node.client.AckKind;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.client.NumberedRun;
import io.skipcast.node.client.PacketIds;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.pacing.TopicPacer;
import io.skipcast.node.stats.Drop;
import java.util.ArrayDeque;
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
 * <p>A session that is <em>caught up</em> is offered its messages as they are stored, in {@link Run}s. One that
 * <em>lags</em> is only a position in the log, and reads a page whenever its client has room. It starts to collect new
 * messages as it asks for a page of its own backlog. If that page reaches the point where they begin, it is caught up.
 */
public final class BacklogSender {
    private static final int MIN_PAGE_COUNT = 16;
    /** How long a returning client's paced messages wait for the rest of its backlog, which may have newer ones. */
    private static final long CATCH_UP_MILLIS = 1_000;

    private record Ready(PartReader part, BacklogPage.Item item, InFlightWindow.@Nullable Sent earlier) {}

    private final Backlog backlog;
    private final ConnectedClient client;
    private final Consumer<Runnable> whenDrained;
    private final Supplier<TopicPacer> connectionPacer;
    private final long startedMillis;
    private final Transmissions transmissions;
    private final Progress progress;
    private final InFlightWindow window;
    private final PartReader own;
    /** What is left of the last page. It comes before what has been collected. */
    private final Deque<Ready> paged = new ArrayDeque<>(0);

    private final CollectedRuns collected;
    /** Set from the first message with {@code max-rate} on. */
    private @Nullable TopicPacer pacer;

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
        progress = new Progress(backlog, remnants, receiveMaximum, transmissions.remnants, this::markProgress);
        window = progress.window;
        own = progress.own;
        collected = new CollectedRuns(backlog.shard.context.budget);
    }

    /** Whether messages wait behind those in flight. */
    public boolean isBackedUp() {
        return !collecting || reading || !paged.isEmpty() || !collected.isEmpty();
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
        takeOpenRun();
        whenIdle = idle;
        pump();
    }

    /** Hears of a message that was just stored for the session. */
    public void offer(long sequence, InternalMessage message, DeliveryOptions options, boolean ruled) {
        takeOpenRun();
        if (collecting) {
            offerRun(new Run(ruled).add(sequence, message), options);
        }
    }

    /** Hears that a message in one of its feeds is not for it, so that its place moves on all the same. */
    public void passedOver() {
        markProgress();
    }

    /** Hears the PUBACKs of so many packet ids in a row. False if one is for a message at QoS 2. */
    public boolean pubacks(int firstPacketId, int count) {
        int done = 0;
        while (done < count) {
            int packetId = PacketIds.after(firstPacketId, done);
            int inOrder = window.awaitedInOrder(packetId, count - done);
            if (inOrder > 0) {
                backlog.taken(inOrder, window.removeInOrder(inOrder));
                markProgress();
            } else if (!settle(AckKind.PUBACK, packetId)) {
                return false;
            }
            done += Math.max(1, inOrder);
        }
        pump();
        return true;
    }

    /** False if the acknowledgement is of the wrong kind for its packet id. One for an id that is not in use is ignored. */
    public boolean acknowledged(AckKind kind, int packetId) {
        boolean fits = settle(kind, packetId);
        pump();
        return fits;
    }

    public void close() {
        checkpoint();
        closed = true;
        paged.clear();
        collected.clear();
        backlog.sender = null;
    }

    void offerRun(Run run, DeliveryOptions options) {
        if (!collecting || closed) {
            return;
        }
        int sent = pumping || isBackedUp() ? 0 : sendFrom(run, 0, options);
        if (sent == run.size() || collected.add(run, sent, options)) {
            return;
        }
        collecting = false;
        if (reading) {
            collected.clear();
        } else {
            own.readFrom = run.sequence(sent);
            pump();
        }
    }

    void start() {
        List.copyOf(window.singles()).stream()
                .filter(sent -> sent.stage == Cursor.Stage.RELEASED)
                .forEach(this::sendRelease);
        pump();
    }

    void checkpointIfProgressed() {
        progressed = false;
        checkpoint();
    }

    void checkpoint() {
        if (!closed) {
            takeOpenRun();
            progress.checkpoint(!isBackedUp());
        }
    }

    private void takeOpenRun() {
        backlog.shard.context.openRuns.flushFor(backlog);
    }

    private boolean settle(AckKind kind, int packetId) {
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
            progress.finished(sent.part, sent.sequence, sent.weight, sent.ruled);
        }
        return fits;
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
            if (!paged.isEmpty()) {
                moved = sendFromPage();
            } else {
                moved = collected.isEmpty() ? readIfDue() : sendCollected();
            }
        }
        sendHeld();
        pumping = false;
        if (whenAcknowledged != null && window.isEmpty()) {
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

    private boolean sendCollected() {
        CollectedRuns.Rest rest = collected.first();
        rest.from = sendFrom(rest.run, rest.from, rest.options);
        if (rest.from < rest.run.size()) {
            return false;
        }
        collected.removeFirst();
        return true;
    }

    /** Sends as much of a run as there is room for, and returns where the rest begins. */
    private int sendFrom(Run run, int from, DeliveryOptions options) {
        int to = whenAcknowledged == null ? window.roomFor(run, from) : from;
        if (to > from && goesWhole(run, options) && run.isReadable(from, to, client)) {
            sendInOrder(run, from, to, options);
            return to;
        }
        int next = from;
        while (next < run.size() && mayStartOne()) {
            send(own, run.item(next++, options));
        }
        return next;
    }

    /** Whether no message of it needs a decision of its own, the right to read it aside. */
    private boolean goesWhole(Run run, DeliveryOptions options) {
        return pacer == null
                && run.isAllAtQos1(options)
                && !run.isRuled()
                && options.intervalMillis() == 0
                && (run.firstExpiryMillis() == Long.MAX_VALUE
                        || run.firstExpiryMillis() > transmissions.clock.epochMillis());
    }

    private void sendInOrder(Run run, int from, int to, DeliveryOptions options) {
        assert run.sequence(from) >= own.next : "a backlog is sent in order";
        own.next = run.sequence(to - 1) + 1;
        markProgress();
        int firstPacketId = window.addInOrder(run, from, to);
        transmissions.add(() -> {
            if (!closed) {
                window.transmitted(firstPacketId, to - from);
                client.deliverRun(new NumberedRun(run.messages(), from, to, firstPacketId), options);
            }
        });
    }

    private boolean sendFromPage() {
        Ready next = paged.getFirst();
        InFlightWindow.Sent earlier = next.earlier;
        if (earlier == null ? !mayStartOne() : !window.hasRoom()) {
            return false;
        }
        paged.removeFirst();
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
            progress.finished(part, item.sequence(), item.message().weight(), item.ruled());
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
            progress.finished(part, item.sequence(), message.weight(), item.ruled());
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
            progress.finished(part, sequence, weight, ruled);
        };
    }

    /** True if it may have made a message ready at once. */
    private boolean readIfDue() {
        if (collecting) {
            return false;
        }
        PartReader part = progress.passWhatWasRead();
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
            takeOpenRun();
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
            collected.clear();
        }
        part.exhausted = part != own && page.last();
        Map<Long, InFlightWindow.Sent> unsent = new LinkedHashMap<>();
        for (InFlightWindow.Sent sent : window.singles()) {
            if (sent.part == part
                    && !sent.counted
                    && sent.sequence >= part.readFrom
                    && (sent.sequence < page.next() || page.last())) {
                unsent.put(sent.sequence, sent);
            }
        }
        part.releaseMissingFrom(page);
        part.readFrom = page.next();
        for (BacklogPage.Item item : page.items()) {
            InFlightWindow.Sent earlier = unsent.remove(item.sequence());
            if (earlier != null
                    || part.held().contains(item.sequence())
                    || (item.sequence() >= part.next && part.admits(item.id()))) {
                paged.add(new Ready(part, item, earlier));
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

    private void markProgress() {
        if (!progressed && !closed) {
            progressed = true;
            transmissions.checkpointLater(this);
        }
    }
}
