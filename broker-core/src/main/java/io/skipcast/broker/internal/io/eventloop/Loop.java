package io.skipcast.broker.internal.io.eventloop;

import io.netty.channel.EventLoop;
import io.skipcast.broker.BrokerException;
import io.skipcast.broker.internal.concurrent.FatalErrors;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Vert.x event loop that works in turns. A turn follows the reading of all ready sockets: it runs the waiting tasks,
 * and then each hook once. So work is batched by how busy the loop is, with no timer. A turn that runs long leaves its
 * remaining tasks to the next, or a burst of work would silence the heartbeats and cost the broker its lease.
 */
public final class Loop implements Executor {
    private static final Logger LOG = LoggerFactory.getLogger(Loop.class);

    private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Context context;
    private final EventLoop thread;
    private final FatalErrors fatal;
    private final long turnNanos;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Queue<Runnable> urgent = new ConcurrentLinkedQueue<>();
    private final List<Runnable> turnEndHooks = new CopyOnWriteArrayList<>();
    private final List<Runnable> outputHooks = new CopyOnWriteArrayList<>();
    private final AtomicBoolean turnDue = new AtomicBoolean();
    private final Handler<Void> turn = ignored -> turn();
    private final Consumer<Runnable> guard = this::runGuarded;
    private @Nullable Runnable unfinished;
    private long turnStartNanos;

    Loop(Context context, FatalErrors fatal, long turnNanos) {
        this.fatal = fatal;
        this.turnNanos = turnNanos;
        this.context = context;
        this.thread = VertxInternals.eventLoop(context);
        context.exceptionHandler(fatal::caught);
        fatal.check(() -> {
            if (thread.isShuttingDown()) {
                throw new BrokerException("one of its event loops has ended");
            }
        });
    }

    /** A loop on a context of its own, whichever thread asks. */
    public static Loop create(Vertx vertx, FatalErrors fatal) {
        return new Loop(VertxInternals.newContext(vertx), fatal, TURN_NANOS);
    }

    /** Up to {@code count} loops of the same Vert.x instance, each on a thread of its own. */
    public List<Loop> siblings(int count) {
        return VertxInternals.otherContexts(context, count).stream()
                .map(other -> new Loop(other, fatal, TURN_NANOS))
                .toList();
    }

    public Context context() {
        return context;
    }

    public FatalErrors fatalErrors() {
        return fatal;
    }

    public boolean inThread() {
        return thread.inEventLoop();
    }

    /** Runs the task in a turn, never before this returns. Call it from any thread; each caller's order is kept. */
    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        wake();
    }

    /** Runs the task at the start of a turn, however many others wait. */
    public void executeFirst(Runnable task) {
        urgent.add(task);
        wake();
    }

    /** As {@link #execute}, with the task's result or failure. */
    public <T> Future<T> submit(Supplier<T> task) {
        Promise<T> result = Promise.promise();
        execute(() -> {
            try {
                result.complete(task.get());
            } catch (RuntimeException e) {
                result.tryFail(e);
            }
        });
        return result.future();
    }

    public Future<Void> run(Runnable task) {
        return submit(() -> {
                    task.run();
                    return true;
                })
                .mapEmpty();
    }

    /**
     * Asks for a turn, after work done on this loop's thread outside one, as in a timer or a socket's handler. It does
     * nothing during a turn.
     */
    public void wake() {
        if (!turnDue.get() && turnDue.compareAndSet(false, true)) {
            try {
                context.runOnContext(turn);
            } catch (RejectedExecutionException e) {
                LOG.debug("A task came after its event loop had stopped", e);
            }
        }
    }

    /** Adds a hook that runs after the tasks of each turn. */
    public void onTurnEnd(Runnable hook) {
        turnEndHooks.add(hook);
    }

    /** Adds a hook that runs last in each turn, to send what the tasks and the other hooks produced. */
    public void onOutput(Runnable hook) {
        outputHooks.add(hook);
    }

    /** For a task of this loop: whether it should stop, and leave the rest of its work to {@link #continueWith}. */
    boolean turnIsOver() {
        return System.nanoTime() - turnStartNanos > turnNanos;
    }

    /** Runs the rest of the current task before those that wait behind it, once the sockets have been served. */
    void continueWith(Runnable rest) {
        unfinished = rest;
    }

    private void turn() {
        for (int left = urgent.size(); left > 0; left--) {
            runGuarded(urgent.remove());
        }
        turnStartNanos = System.nanoTime();
        Runnable task = unfinished == null ? tasks.poll() : unfinished;
        unfinished = null;
        while (task != null) {
            runGuarded(task);
            task = unfinished != null || turnIsOver() ? null : tasks.poll();
        }
        turnEndHooks.forEach(guard);
        outputHooks.forEach(guard);
        turnDue.set(false);
        boolean moreToDo = unfinished != null || !tasks.isEmpty() || !urgent.isEmpty();
        if (moreToDo && !thread.isShuttingDown() && turnDue.compareAndSet(false, true)) {
            // Netty polls the sockets before a scheduled task, but not before a plain one.
            thread.schedule(() -> context.runOnContext(turn), 0, TimeUnit.NANOSECONDS);
        }
    }

    private void runGuarded(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            fatal.caught(e);
        }
    }
}
