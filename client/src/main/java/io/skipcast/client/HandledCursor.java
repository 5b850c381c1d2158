package io.skipcast.client;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Saves the last cursor up to which every message is handled. Messages may finish out of order. Safe from any thread. */
final class HandledCursor {
    private static final Logger LOG = LoggerFactory.getLogger(HandledCursor.class);

    private final @Nullable CursorStore store;
    private final Executor handlers;
    /** The end of the list of those that are not handled yet. */
    private @Nullable Step newest;

    private @Nullable String unsaved;
    private boolean closed;

    private static final class Step {
        /** Its own, or that of the last of the handled messages that follow it. */
        String cursor;

        @Nullable
        Step previous;

        @Nullable
        Step next;

        Step(String cursor, @Nullable Step previous) {
            this.cursor = cursor;
            this.previous = previous;
        }
    }

    HandledCursor(@Nullable CursorStore store, Executor handlers) {
        this.store = store;
        this.handlers = handlers;
    }

    /** Notes the next cursor. Run the result, once, when what came with it is handled. */
    synchronized Runnable add(String cursor) {
        if (store == null || closed) {
            return () -> {};
        }
        Step step = new Step(cursor, newest);
        if (newest != null) {
            newest.next = step;
        }
        newest = step;
        return () -> finish(step);
    }

    /** What is still open will never be handled. */
    synchronized void close() {
        closed = true;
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

    /** Leaves its cursor to the step before it, so that one open message does not keep all later ones in the list. */
    private void finish(Step step) {
        boolean due = false;
        synchronized (this) {
            if (step.next == null) {
                newest = step.previous;
            } else {
                step.next.previous = step.previous;
            }
            if (step.previous != null) {
                step.previous.next = step.next;
                step.previous.cursor = step.cursor;
            } else if (!closed) {
                due = unsaved == null;
                unsaved = step.cursor;
            }
        }
        if (due) {
            handlers.execute(this::save);
        }
    }
}
