package io.skipcast.node.history;

/** Tells one subscriber every few seconds how far its cursor has come, which would otherwise age out while nothing matches. */
final class CursorReporter {
    /** What a report weighs in a queue, apart from its cursor and its filter, each of which it has twice. */
    private static final int REPORT_BYTES = 256;

    private final Replays replays;
    private final Replay replay;
    private boolean scheduled;
    private int lastCursorHash;

    CursorReporter(Replays replays, Replay replay) {
        this.replays = replays;
        this.replay = replay;
    }

    /** Reports now, and goes on doing so for as long as the subscriber gets live messages. Call it again when it is back. */
    void report() {
        if (!replay.getsLiveMessages()) {
            return;
        }
        String cursor = replay.advanceCursor().toString();
        long bytes = REPORT_BYTES
                + 2L * (cursor.length() + replay.group.filters.get(0).length());
        if (cursor.hashCode() != lastCursorHash && replays.budget.hasRoom(replay.outlet, bytes)) {
            lastCursorHash = cursor.hashCode();
            replay.output.progressed(cursor);
            replay.chargeLive(bytes);
        }
        if (!scheduled) {
            scheduled = true;
            replays.reportLater(this);
        }
    }

    void reportIsDue() {
        scheduled = false;
        report();
    }
}
