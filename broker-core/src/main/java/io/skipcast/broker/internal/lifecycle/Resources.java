package io.skipcast.broker.internal.lifecycle;

import io.skipcast.broker.internal.concurrent.Deadline;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What has been taken, to be given back in the reverse order. One that fails to close does not keep the others. */
final class Resources implements AutoCloseable {
    /** How long the event loops get for a step that should take no time. They may be the host's, and gone. */
    static final Duration STEP_LIMIT = Duration.ofSeconds(10);

    private static final Logger LOG = LoggerFactory.getLogger(Resources.class);

    private final Deque<AutoCloseable> taken = new ArrayDeque<>();

    <T extends AutoCloseable> T add(T resource) {
        taken.push(resource);
        return resource;
    }

    void onClose(AutoCloseable step) {
        taken.push(step);
    }

    void onClose(String what, Supplier<Future<?>> step) {
        taken.push(() -> Deadline.after(STEP_LIMIT).get(step.get().toCompletionStage(), "cannot close " + what));
    }

    @Override
    public void close() {
        // An interrupted start must still be able to wait for what it gives back.
        boolean interrupted = Thread.interrupted();
        while (!taken.isEmpty()) {
            try {
                taken.pop().close();
            } catch (Exception | Error e) {
                LOG.warn("A part of the broker did not close cleanly", e);
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
