package io.skipcast.broker.internal.history;

import io.skipcast.broker.History;
import io.skipcast.broker.internal.concurrent.FailureLog;
import io.skipcast.broker.internal.concurrent.Workers;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.ReplayFailure;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * What the readers of one history share.
 *
 * @param thread runs one task at a time. It owns the cache, and all the state of this package.
 * @param withinLimits whether the broker would publish a message
 */
record HistoryContext(
        History history,
        int id,
        BlockCache cache,
        Executor thread,
        Workers workers,
        Pacer pacer,
        Predicate<InternalMessage> withinLimits,
        FailureLog failures) {

    /** Runs a task on the thread after a delay. */
    void later(Duration delay, Runnable task) {
        workers.after(delay, () -> thread.execute(task));
    }

    boolean covers(List<String> filters, History.Partition partition) {
        return filters.stream().anyMatch(filter -> history.covers(filter, partition));
    }

    /** Makes a call that may block on a worker, and answers on the thread. */
    <T> void ask(String what, Supplier<T> call, Consumer<T> done, Consumer<ReplayFailure> failed) {
        workers.execute(() -> {
            try {
                T answer = call.get();
                thread.execute(() -> done.accept(answer));
            } catch (History.GapException e) {
                thread.execute(() -> failed.accept(ReplayFailure.gap(String.valueOf(e.getMessage()))));
            } catch (RuntimeException | Error e) {
                // The cause may name hosts and accounts, so it is for the log and not for subscribers.
                failures.add(what, e);
                thread.execute(() -> failed.accept(new ReplayFailure(
                        ReplayFailure.Kind.UNAVAILABLE,
                        "the history of the route " + history.name() + " is out of reach; try again shortly")));
            }
        });
    }
}
