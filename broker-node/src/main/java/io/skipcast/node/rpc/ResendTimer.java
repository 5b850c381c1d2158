package io.skipcast.node.rpc;

/** Says when a sender has heard nothing for long enough to send again. The wait doubles up to a limit. */
public final class ResendTimer {
    private final long firstMillis;
    private final long lastMillis;
    private long waitMillis;
    private long silentSinceMillis;
    private boolean running;

    public ResendTimer(long firstMillis, long lastMillis) {
        this.firstMillis = firstMillis;
        this.lastMillis = lastMillis;
        this.waitMillis = firstMillis;
    }

    public void progressed() {
        running = false;
        waitMillis = firstMillis;
    }

    /** Call at every tick, saying whether an answer is awaited. */
    public boolean due(boolean waiting, long nowMillis) {
        if (!waiting || !running) {
            running = waiting;
            silentSinceMillis = nowMillis;
            return false;
        }
        if (nowMillis - silentSinceMillis < waitMillis) {
            return false;
        }
        silentSinceMillis = nowMillis;
        waitMillis = Math.min(lastMillis, 2 * waitMillis);
        return true;
    }
}
