package io.skipcast.node.history;

import io.skipcast.node.model.Offsets;
import io.skipcast.node.model.Position;
import io.skipcast.node.model.Start;
import java.util.LinkedHashSet;
import java.util.Set;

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

    private long checkedAtMillis;
    private boolean checking;
    private boolean suspect;

    LiveFeed(HistoryReader reader, long nowMillis) {
        this.reader = reader;
        checkedAtMillis = nowMillis;
    }

    /** False for a message that has come before, as after a crash of the broker that published it. */
    boolean advance(Position position, boolean isMessage) {
        long before = arrived.get(position.log(), position.partition());
        if (position.since() > before) {
            replays.forEach(replay -> replay.leftOut(position));
        }
        boolean fresh = position.next() > before;
        // Either is also how a log looks that was cut back or made again.
        suspect |= (isMessage && !fresh) || !arrived.has(position.log());
        arrived.raise(position.log(), position.partition(), position.next());
        return fresh;
    }

    void noteEnds(Offsets end) {
        ends.raise(end);
        suspect = true;
    }

    /** Now and then, makes sure that the history still reaches as far as it did. */
    void tick(long nowMillis, Runnable shrank) {
        if (checking || nowMillis - checkedAtMillis < (suspect ? CHECK_SOON_MILLIS : CHECK_MILLIS)) {
            return;
        }
        checking = true;
        suspect = false;
        checkedAtMillis = nowMillis;
        Offsets known = ends.copy();
        known.raise(arrived);
        reader.locate(
                new Start.Now(),
                span -> {
                    checking = false;
                    if (!span.end().covers(known)) {
                        shrank.run();
                    }
                },
                failure -> checking = false);
    }
}
