package io.skipcast.node.history;

import io.skipcast.node.model.Offsets;
import io.skipcast.node.model.Position;
import io.skipcast.node.model.ReplayFailure;
import io.skipcast.node.model.Start;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * How far one history's live messages have come on this broker. A partition is published in order, so a message at one offset
 * shows that all before it which a subscriber here wants have arrived too. Those that are caught up therefore share these
 * offsets, whatever their filters.
 */
final class LiveFeed {
    private static final long CHECK_MILLIS = 10_000;
    private static final long CHECK_SOON_MILLIS = 500;

    final HistoryReader reader;
    final Offsets arrived = new Offsets();
    final Set<Replay> replays = new LinkedHashSet<>();

    /** The furthest ends that the history has given. */
    private final Offsets ends = new Offsets();

    /** What has come from logs that the history has not named. They may be new, or deleted, so no cursor gets them yet. */
    private final Offsets unconfirmed = new Offsets();

    /** How often the history has shrunk. */
    private int generation;

    private long checkedAtMillis;
    private boolean checking;
    private boolean suspect;

    LiveFeed(HistoryReader reader, long nowMillis) {
        this.reader = reader;
        checkedAtMillis = nowMillis;
    }

    /** False for a message that has come before, as after a crash of the broker that published it, or is to be read later. */
    boolean advance(Position position, boolean isMessage) {
        if (!ends.has(position.log())) {
            unconfirmed.raise(position.log(), position.partition(), position.next());
            suspect = true;
            return false;
        }
        long before = arrived.get(position.log(), position.partition());
        if (position.since() > before) {
            replays.forEach(replay -> replay.leftOut(position));
        }
        boolean fresh = position.next() > before;
        // This is also how a log looks that was cut back.
        suspect |= isMessage && !fresh;
        arrived.raise(position.log(), position.partition(), position.next());
        return fresh;
    }

    /** The offsets as they were just before the message that has last arrived. */
    Offsets arrivedBefore(Position last) {
        Offsets before = new Offsets();
        arrived.forEach((log, partition, next) ->
                before.raise(log, partition, log == last.log() && partition == last.partition() ? next - 1 : next));
        return before;
    }

    /** Asks the history. If that has shrunk, there is no answer, and each replay hears {@link Replay#historyShrank}. */
    void locate(
            List<String> filters, Start start, Consumer<HistoryReader.Span> located, Consumer<ReplayFailure> failed) {
        int asked = generation;
        Offsets known = ends.copy();
        known.raise(arrived);
        reader.locate(
                filters,
                start,
                span -> {
                    if (asked == generation && span.end().covers(known)) {
                        noteEnds(span.end());
                        located.accept(span);
                    } else if (asked == generation) {
                        startAfresh();
                    }
                },
                failed);
    }

    /** Now and then, makes sure that the history still reaches as far as it did. */
    void tick(long nowMillis) {
        if (!checking && nowMillis - checkedAtMillis >= (suspect ? CHECK_SOON_MILLIS : CHECK_MILLIS)) {
            checking = true;
            suspect = false;
            checkedAtMillis = nowMillis;
            locate(List.of(), new Start.Now(), span -> checking = false, failure -> checking = false);
        }
    }

    private void noteEnds(Offsets end) {
        Offsets confirmed = new Offsets();
        unconfirmed.forEach((log, partition, next) -> {
            if (end.has(log) && !ends.has(log)) {
                confirmed.raise(log, partition, next);
            }
        });
        ends.raise(end);
        confirmed.forEach(
                (log, partition, next) -> advance(new Position(reader.id(), log, partition, next, next), false));
    }

    /** Only replays that have yet to open are left, and they start from what the history is now. */
    private void startAfresh() {
        generation++;
        checking = false;
        ends.clear();
        arrived.clear();
        unconfirmed.clear();
        List.copyOf(replays).forEach(replay -> replay.historyShrank(reader.name()));
    }
}
