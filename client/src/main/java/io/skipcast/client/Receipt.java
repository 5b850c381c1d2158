package io.skipcast.client;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One received message's way to its acknowledgement, which is sent when the last claim on it has been released. */
final class Receipt {
    private final Runnable onSettled;
    /** The inbox's own claim, and one for each call of {@link Message#acknowledgeLater}. */
    private final Set<Object> claims = new HashSet<>(Set.of(this));

    private final List<Object> claimedInThisCall = new ArrayList<>();
    private boolean settled;
    private boolean kept;

    Receipt(Runnable onSettled) {
        this.onSettled = onSettled;
    }

    synchronized Acknowledgement claim() {
        Object claim = new Object();
        claims.add(claim);
        claimedInThisCall.add(claim);
        return () -> release(claim);
    }

    /** A handler that throws is called again, so what it claimed before it threw is not waited for. */
    synchronized void callEnded(boolean failed) {
        if (failed) {
            claimedInThisCall.forEach(claims::remove);
        }
        claimedInThisCall.clear();
    }

    /** The inbox has finished with the message. */
    void release() {
        release(this);
    }

    void giveUp() {
        synchronized (this) {
            claims.clear();
        }
        release(this);
    }

    synchronized boolean settled() {
        return settled;
    }

    /** Notes that the application has no use for the message yet. */
    void keep() {
        kept = true;
    }

    boolean kept() {
        return kept;
    }

    private void release(Object claim) {
        synchronized (this) {
            claims.remove(claim);
            if (settled || !claims.isEmpty()) {
                return;
            }
            settled = true;
        }
        onSettled.run();
    }
}
