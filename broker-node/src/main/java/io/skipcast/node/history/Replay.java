package io.skipcast.node.history;

import static java.util.Objects.requireNonNull;

import io.skipcast.node.client.ReplayHandle;
import io.skipcast.node.client.ReplayListener;
import io.skipcast.node.client.ReplayRequest;
import io.skipcast.node.model.HistoryCursor;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Offsets;
import io.skipcast.node.model.Position;
import io.skipcast.node.model.ReplayFailure;
import io.skipcast.node.model.Start;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.stats.Count;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One subscription with a cursor: the join between the histories that its filters cover, and their live messages.
 *
 * <p>Its filters are routed first, and the histories are then asked for their ends. A record after those ends is written, and
 * so published, after the filters were routed, so it will arrive live. Everything before them is read from the history, while
 * the live messages are held. If they become too many, they are let go and the history is read further instead.
 *
 * <pre>
 * OPENING     -> OPEN         its filters are routed, and each history has said where it starts and ends
 * OPEN        -> CATCHING_UP  its connection starts it
 * CATCHING_UP -> AHEAD        it has read up to the live messages that it holds, and has been given those
 * AHEAD       -> LIVE         the live messages have come as far as it has, in every partition
 * AHEAD, LIVE -> CATCHING_UP  its connection does not keep up, or a publisher has left records out
 * any         -> CLOSED       it is closed or refused, or meets a gap
 * </pre>
 */
final class Replay implements ReplayHandle {
    /** Half of what an MQTT property holds, which leaves room for partitions that are added. */
    private static final int MAX_CURSOR_CHARS = 32_000;

    private static final Offsets[] SHARED = {};

    private enum State {
        OPENING,
        OPEN,
        CATCHING_UP,
        AHEAD,
        LIVE,
        CLOSED
    }

    final Outlet outlet;
    final ReplayRequest request;
    final ReplayGroup group;
    final ReplayOutput output;
    final boolean chargedSingly;

    private final Replays replays;
    private final ReplayListener listener;
    private State state = State.OPENING;

    /** By feed, the next offsets that it needs. While it is live it has the feeds' own. */
    private Offsets[] next = SHARED;

    /** By feed, how far it reads the history. */
    private Offsets[] target = SHARED;

    /** Every live message from the target on, or null if some were let go. */
    private @Nullable List<InternalMessage> held;

    private long heldBytes;

    private @Nullable LiveStart liveStart;

    /** How often it has asked the histories where it starts. Only the last answers count. */
    private int attempts;

    /** Whether it waits for a page, for its connection, or for another try. */
    private boolean waiting;

    private boolean counted;

    /** Null unless its subscriber wants reports. */
    private @Nullable CursorReporter reporter;

    Replay(Replays replays, ReplayGroup group, Outlet outlet, ReplayRequest request, ReplayListener listener) {
        this.replays = replays;
        this.group = group;
        this.outlet = outlet;
        this.request = request;
        this.listener = listener;
        output = new ReplayOutput(replays, outlet, request, listener);
        chargedSingly = ReplayBudget.chargesEachMessage(outlet);
        setCounted(readsHistory(request));
    }

    static boolean readsHistory(ReplayRequest request) {
        return !(request.from() instanceof Start.Now || request.from() instanceof Start.Live);
    }

    /** Call once its filters are routed. */
    void locate() {
        if (state != State.OPENING) {
            return;
        }
        next = new Offsets[group.feeds.size()];
        target = new Offsets[next.length];
        int attempt = ++attempts;
        Countdown answers = new Countdown(this::located);
        for (int i = 0; i < next.length; i++) {
            int feed = i;
            Runnable answered = answers.add();
            Consumer<HistoryReader.Span> note = span -> {
                if (attempt == attempts) {
                    next[feed] = span.from();
                    target[feed] = span.end();
                    answered.run();
                }
            };
            group.feeds
                    .get(feed)
                    .locate(group.filters, readsHistory(request) ? request.from() : new Start.Now(), note, this::fail);
        }
        answers.start();
    }

    /** One that has not opened has had nothing of what is gone, so it asks again. */
    void historyShrank(String route) {
        if (state != State.OPENING) {
            fail(ReplayFailure.gap("a topic of the route " + route + " was deleted, made again or cut back"));
        } else if (attempts > 0) {
            locate();
        }
    }

    @Override
    public void sendRetained(List<InternalMessage> messages) {
        if (state == State.OPEN) {
            messages.forEach(output::deliverRetained);
        }
    }

    @Override
    public void start() {
        if (state == State.OPEN && liveStart != null && liveStart.overflowed()) {
            fail(new ReplayFailure(
                    ReplayFailure.Kind.LIMIT, "too many messages wait for the client (limits.client-queue)"));
        } else if (state == State.OPEN) {
            state = State.CATCHING_UP;
            if (liveStart != null) {
                // With no cursor, so that a client which is cut off among them does not resume without the rest.
                liveStart.takeHeld().forEach(output::deliver);
            }
            catchUp();
        }
    }

    @Override
    public void reportProgress() {
        if (reporter == null) {
            reporter = new CursorReporter(replays, this);
        }
        reporter.report();
    }

    @Override
    public void close() {
        if (state != State.CLOSED) {
            state = State.CLOSED;
            held = null;
            setCounted(false);
            output.close();
            replays.remove(this);
        }
    }

    private void fail(ReplayFailure failure) {
        if (state != State.CLOSED) {
            close();
            replays.refuse(listener, failure);
        }
    }

    /** Takes a live message of one of its histories, while it is not in its group's audience. */
    void offer(InternalMessage message) {
        Position position = requireNonNull(message.position());
        int feed = group.feedOf(position);
        if (lacksCursor()) {
            deliverAtCursor(message);
        } else if (state == State.AHEAD && isAfter(position, next[feed])) {
            next[feed].raise(group.feeds.get(feed).arrived);
            deliver(message);
        } else if (held != null && isAfter(position, target[feed])) {
            held.add(message);
            heldBytes += message.weight() + group.cursorBytes;
            if (heldBytes > replays.budget.holdBytes(outlet)) {
                held = null;
            }
        }
    }

    /** Takes a message that no history has, and so waits for nothing. {@code stamped} is for the members that are live. */
    void deliverUnrecorded(InternalMessage message, InternalMessage stamped, String publisher) {
        if (request.noLocal() && publisher.equals(outlet.request.clientId())) {
            return;
        }
        if (state == State.LIVE) {
            output.deliver(stamped);
        } else {
            deliverAtCursor(message);
        }
    }

    /** For a message that does not move the cursor. */
    private void deliverAtCursor(InternalMessage message) {
        if (state == State.AHEAD || state == State.CATCHING_UP) {
            output.deliver(lacksCursor() ? message : replays.stamp(message, cursor()));
        } else if (state == State.OPEN && liveStart != null) {
            liveStart.hold(message, replays.budget.holdBytes(outlet));
        }
    }

    /** The publisher goes on from an offset that has not arrived. Call it before the feed advances. */
    void leftOut(Position position) {
        int feed = group.feedOf(position);
        if (state == State.LIVE || (state == State.AHEAD && isBefore(next[feed], position))) {
            leaveLive(null);
            hold();
            target[feed].raise(position.log(), position.partition(), position.since());
            catchUp();
        } else if (held != null && isBefore(target[feed], position)) {
            held = null;
        }
    }

    /** Call before it is given a live message. If its connection has no room, it reads on from that message in the history. */
    void leaveLiveIfBehind(Position message, long bytes) {
        boolean due = state == State.LIVE || (state == State.AHEAD && isAfter(message, next[group.feedOf(message)]));
        if (due && replays.budget.isBehind(outlet, bytes)) {
            replays.stats.add(Count.SUBSCRIBERS_FELL_BEHIND, 1);
            leaveLive(message);
            catchUp();
        }
    }

    void chargeLive(long bytes) {
        if (getsLiveMessages()) {
            outlet.charge(bytes);
            outlet.probeAfter(replays.budget.probeBytes());
        }
    }

    /** Joins its group's audience if it can. False if it is still ahead. */
    boolean settle() {
        if (lacksCursor() && !place()) {
            return false;
        }
        if (state != State.AHEAD) {
            return true;
        }
        for (int feed = 0; feed < next.length; feed++) {
            if (!group.feeds.get(feed).arrived.covers(next[feed])) {
                return false;
            }
        }
        state = State.LIVE;
        next = SHARED;
        liveStart = null;
        group.setLive(this, true);
        return true;
    }

    void resume() {
        waiting = false;
        catchUp();
    }

    boolean getsLiveMessages() {
        return state == State.LIVE || state == State.AHEAD;
    }

    /** Moves past the live messages that did not match. Call it only while it gets those that do. */
    HistoryCursor advanceCursor() {
        for (int feed = 0; feed < next.length; feed++) {
            next[feed].raise(group.feeds.get(feed).arrived);
        }
        return cursor();
    }

    private void located() {
        if (state != State.OPENING) {
            return;
        }

        hold();
        for (int feed = 0; !readsHistory(request) && feed < next.length; feed++) {
            next[feed].raise(target[feed]);
        }
        group.cursorBytes = group.cursorAt(target).toString().length();
        if (group.cursorBytes > MAX_CURSOR_CHARS) {
            fail(new ReplayFailure(ReplayFailure.Kind.LIMIT, "the filter covers too many partitions for a cursor"));
            return;
        }
        state = State.OPEN;
        if (request.from() instanceof Start.Live) {
            liveStart = new LiveStart(target);
            held = null;
            if (!place()) {
                replays.settleLater(this);
            }
        }
        listener.opened(cursor().toString());
    }

    private boolean lacksCursor() {
        return liveStart != null && !liveStart.placed();
    }

    /** Takes its first cursor if that is known, and is an ordinary replay from then on. */
    private boolean place() {
        Offsets[] first = requireNonNull(liveStart).place(group.feeds);
        if (first != null) {
            next = first;
            Arrays.setAll(target, feed -> first[feed].copy());
            hold();
            catchUp();
        }
        return first != null;
    }

    /** Holds the live messages from now on, so the history must be read up to here. */
    private void hold() {
        for (int feed = 0; feed < target.length; feed++) {
            target[feed].raise(group.feeds.get(feed).arrived);
        }
        held = new ArrayList<>();
        heldBytes = 0;
    }

    /** {@code withheld} is a message that has arrived, and that it has not been given. */
    private void leaveLive(@Nullable Position withheld) {
        Offsets[] own = new Offsets[group.feeds.size()];
        target = new Offsets[own.length];
        for (int feed = 0; feed < own.length; feed++) {
            own[feed] = state == State.LIVE ? new Offsets() : next[feed];
            LiveFeed live = group.feeds.get(feed);
            own[feed].raise(
                    withheld != null && group.feedOf(withheld) == feed ? live.arrivedBefore(withheld) : live.arrived);
            target[feed] = own[feed].copy();
        }
        next = own;
        state = State.CATCHING_UP;
        group.setLive(this, false);
        setCounted(true);
    }

    private void catchUp() {
        if (state != State.CATCHING_UP || waiting || lacksCursor()) {
            return;
        }
        if (outlet.unsentBytes() > 3 * replays.budget.pageBytes(outlet) / 2) {
            awaitOutlet();
            return;
        }
        for (int feed = 0; feed < next.length; feed++) {
            if (!next[feed].covers(target[feed])) {
                read(feed);
                return;
            }
        }
        if (held == null) {
            hold();
            catchUp();
        } else {
            goLive(held);
        }
    }

    private void read(int feed) {
        waiting = true;
        HistoryReader reader = group.feeds.get(feed).reader;
        reader.read(
                group.filters,
                next[feed].copy(),
                target[feed].copy(),
                new HistoryReader.PageLimit(replays.budget.pageBytes(outlet), group.cursorBytes),
                page -> take(feed, page),
                failure -> {
                    if (failure.kind() == ReplayFailure.Kind.GAP) {
                        fail(failure);
                    } else {
                        replays.retryLater(this);
                    }
                });
    }

    private void take(int feed, HistoryReader.Page page) {
        if (state != State.CATCHING_UP) {
            return;
        }
        int delivered = deliverWhileRoom(page.messages());
        replays.stats.add(Count.MESSAGES_REPLAYED, delivered);
        if (delivered < page.messages().size()) {
            awaitOutlet();
        } else {
            next[feed].raise(page.reached());
            resume();
        }
    }

    private void awaitOutlet() {
        waiting = true;
        outlet.await(this);
    }

    private void goLive(List<InternalMessage> messages) {
        held = null;
        if (deliverWhileRoom(messages) < messages.size()) {
            awaitOutlet();
            return;
        }
        output.caughtUp();
        target = SHARED;
        state = State.AHEAD;
        setCounted(false);
        if (!settle()) {
            replays.settleLater(this);
        }
        if (reporter != null) {
            reporter.report();
        }
    }

    /** The connection's other replays may have taken the room meanwhile. What is left is read again. */
    private int deliverWhileRoom(List<InternalMessage> messages) {
        int count = 0;
        while (count < messages.size()
                && replays.budget.hasRoom(outlet, messages.get(count).weight() + group.cursorBytes)) {
            outlet.charge(deliver(messages.get(count++)));
        }
        outlet.probeAfter(0);
        return count;
    }

    private int deliver(InternalMessage message) {
        Position position = requireNonNull(message.position());
        next[group.feedOf(position)].raise(position.log(), position.partition(), position.next());
        InternalMessage stamped = replays.stamp(message, cursor());
        output.deliver(stamped);
        group.cursorBytes = stamped.weight() - message.weight();
        return stamped.weight();
    }

    private HistoryCursor cursor() {
        return state == State.LIVE ? group.liveCursor() : group.cursorAt(next);
    }

    private void setCounted(boolean catchingUp) {
        if (catchingUp && !counted) {
            replays.budget.started(outlet);
        } else if (counted && !catchingUp) {
            replays.budget.finished(outlet);
        }
        counted = catchingUp;
    }

    private static boolean isAfter(Position message, Offsets offsets) {
        return message.next() > offsets.get(message.log(), message.partition());
    }

    private static boolean isBefore(Offsets offsets, Position publisher) {
        return offsets.get(publisher.log(), publisher.partition()) < publisher.since();
    }
}
