package io.skipcast.broker.internal.embedded;

import io.skipcast.broker.Message;
import io.skipcast.broker.internal.plugins.Messages;
import io.skipcast.broker.internal.thread.Failures;
import io.skipcast.broker.internal.thread.Serial;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.queue.Backlog;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The messages that wait for one handler. The core thread fills it, and a worker empties it. */
final class Inbox {
    private final Consumer<Message> handler;
    private final Failures failures;
    private final Stats stats;
    private final Serial thread;
    private final Backlog<Backlog.Item> backlog;
    private long dropped;
    private boolean beingEmptied;
    private boolean closed;

    Inbox(Filter filter, Consumer<Message> handler, QueueBudget budget, Stats stats, Executor workers) {
        this.handler = handler;
        this.failures = new Failures("The subscriber to " + filter);
        this.stats = stats;
        this.thread = new Serial(workers);
        this.backlog = new Backlog<>(budget, item -> dropped++);
    }

    /** True if the handler was idle, and {@link #wake} must follow. */
    synchronized boolean add(InternalMessage message, DeliveryOptions grant) {
        if (closed) {
            return false;
        }
        // There is no connection to end, so the disconnect policy drops the newest message and no more.
        backlog.offer(new Backlog.Item(message, grant));
        boolean idle = !beingEmptied;
        beingEmptied = true;
        return idle;
    }

    void wake() {
        thread.execute(this::empty);
    }

    /** Completes once the handler has had all that it was woken for. */
    synchronized CompletableFuture<Void> flushed() {
        return beingEmptied ? thread.flushed() : CompletableFuture.completedFuture(null);
    }

    synchronized long dropped() {
        return dropped;
    }

    synchronized void close() {
        closed = true;
        backlog.dropAll(Drop.SESSION_ENDED);
    }

    private void empty() {
        for (Backlog.Item item = next(); item != null; item = next()) {
            stats.add(Count.MESSAGES_DELIVERED, 1);
            try {
                handler.accept(Messages.toMessage(item.message, item.grant.retain(item.message)));
            } catch (Exception | Error e) {
                failures.add("its handler", e);
            }
        }
    }

    private synchronized Backlog.@Nullable Item next() {
        Backlog.Item item = backlog.peek(System.currentTimeMillis());
        if (item == null) {
            beingEmptied = false;
        } else {
            backlog.remove(item);
        }
        return item;
    }
}
