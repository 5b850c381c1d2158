package io.skipcast.node.history;

import io.skipcast.node.model.HistoryCursor;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Offsets;
import io.skipcast.node.model.Position;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The subscriptions with cursors that have the same filters. Those that are live share a cursor, so a message is encoded once. */
final class ReplayGroup {
    final List<String> filters;

    /** The histories that the filters cover. */
    final List<LiveFeed> feeds;

    /** The last message that it was given, so that one which matches two of its filters comes once. */
    long lastMessage;

    /** About how long its cursors are. */
    int cursorBytes;

    private final Replays replays;
    private final int[] histories;
    private final HistoryCursor liveCursor;
    private final Set<Replay> members = new LinkedHashSet<>(2);
    private final Set<Replay> notLive = new LinkedHashSet<>(2);
    private final List<Replay> chargedSingly = new ArrayList<>(0);
    private final LiveOutputs live;
    private long unprobedBytes;

    ReplayGroup(Replays replays, List<String> filters, List<LiveFeed> feeds) {
        this.replays = replays;
        live = new LiveOutputs(replays.stats);
        this.filters = filters;
        this.feeds = feeds;
        histories = feeds.stream().mapToInt(feed -> feed.reader.id()).toArray();
        liveCursor = cursorAt(feeds.stream().map(feed -> feed.arrived).toArray(Offsets[]::new));
    }

    HistoryCursor liveCursor() {
        return liveCursor;
    }

    /** The array runs in parallel with the feeds. */
    HistoryCursor cursorAt(Offsets[] offsets) {
        return new HistoryCursor(histories, offsets);
    }

    /** Which of the feeds a message is from, or -1. */
    int feedOf(@Nullable Position position) {
        for (int i = 0; position != null && i < histories.length; i++) {
            if (histories[i] == position.history()) {
                return i;
            }
        }
        return -1;
    }

    boolean isEmpty() {
        return members.isEmpty();
    }

    void add(Replay replay) {
        members.add(replay);
        if (replay.chargedSingly) {
            chargedSingly.add(replay);
        }
        notLive.add(replay);
    }

    void remove(Replay replay) {
        if (replay.chargedSingly) {
            chargedSingly.remove(replay);
        }
        if (members.remove(replay) && !notLive.remove(replay)) {
            live.remove(replay.output);
        }
    }

    void setLive(Replay replay, boolean isLive) {
        if (isLive && notLive.remove(replay)) {
            live.add(replay.output);
        } else if (!isLive && notLive.add(replay)) {
            live.remove(replay.output);
        }
    }

    void deliver(InternalMessage message, String publisher) {
        InternalMessage stamped = members.size() == notLive.size() ? message : replays.stamp(message, liveCursor);
        Position position = message.position();
        if (position == null || feedOf(position) < 0) {
            members.forEach(member -> member.deliverUnrecorded(message, stamped, publisher));
            return;
        }
        int bytes = stamped.weight() + (stamped == message ? cursorBytes : 0);
        unprobedBytes += bytes;
        boolean probing = unprobedBytes >= replays.budget.probeBytes();
        Collection<Replay> charged = probing ? members : chargedSingly;
        if (!charged.isEmpty()) {
            charged.forEach(member -> member.leaveLiveIfBehind(position, owed(member, bytes)));
        }
        if (members.size() > notLive.size()) {
            live.deliver(stamped);
        }
        if (!notLive.isEmpty()) {
            notLive.forEach(member -> member.offer(message));
        }
        if (!charged.isEmpty()) {
            charged.forEach(member -> member.chargeLive(owed(member, bytes)));
        }
        unprobedBytes = probing ? 0 : unprobedBytes;
    }

    /** What a member has not been charged for, with the message at hand. */
    private long owed(Replay member, int messageBytes) {
        return member.chargedSingly ? messageBytes : unprobedBytes;
    }
}
