package io.skipcast.client;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Saves the last cursor up to which every message is handled. Messages may finish out of order. Safe from any thread. */
final class HandledCursor {
    private static final Logger LOG = LoggerFactory.getLogger(HandledCursor.class);

    private final @Nullable CursorStore store;
    private final Executor handlers;
    private final Deque<Step> open = new ArrayDeque<>();
    private @Nullable String unsaved;
    private boolean closed;

    private static final class Step {
        final String cursor;
        boolean done;

        Step(String cursor) {
            this.cursor = cursor;
        }
    }

    HandledCursor(@Nullable CursorStore store, Executor handlers) {
        this.store = store;
        this.handlers = handlers;
    }

    /** Notes the next cursor. Run the result once what came with it is handled. */
    synchronized Runnable add(String cursor) {
        if (store == null || closed) {
            return () -> {};
        }
        Step step = new Step(cursor);
        open.add(step);
        return () -> finish(step);
    }

    /** What is still open will never be handled. */
    synchronized void close() {
        closed = true;
        open.clear();
    }

    /** For the handlers' executor. */
    void save() {
        String cursor;
        synchronized (this) {
            cursor = unsaved;
            unsaved = null;
        }
        try {
            if (cursor != null && store != null) {
                store.save(cursor);
            }
        } catch (RuntimeException e) {
            LOG.error("A cursor was not saved, so the next run may get messages again", e);
        }
    }

    private void finish(Step step) {
        boolean due;
        synchronized (this) {
            boolean wasDue = unsaved != null;
            step.done = true;
            while (!open.isEmpty() && open.getFirst().done) {
                unsaved = open.removeFirst().cursor;
            }
            due = !wasDue && unsaved != null;
        }
        if (due) {
            handlers.execute(this::save);
        }
    }
}
