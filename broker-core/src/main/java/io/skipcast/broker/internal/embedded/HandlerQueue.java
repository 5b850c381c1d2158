package io.skipcast.broker.internal.embedded;

import io.skipcast.broker.Message;
import io.skipcast.broker.internal.concurrent.FailureLog;
import io.skipcast.broker.internal.concurrent.FatalErrors;
import io.skipcast.broker.internal.concurrent.Serial;
import io.skipcast.broker.internal.plugins.MessageConversion;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.queue.MessageQueue;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The messages that wait for one handler. The node's thread fills it, and a worker empties it. */
final class HandlerQueue {
    private final Consumer<Message> handler;
    private final FailureLog failures;
    private final Stats stats;
    private final Serial thread;
    private final MessageQueue<MessageQueue.Item> backlog;
    private long dropped;
    private boolean beingEmptied;
    private boolean closed;

    HandlerQueue(Filter filter, Consumer<Message> handler, QueueBudget budget, Stats stats, Executor workers) {
        this.handler = handler;
        this.failures = new FailureLog("The subscriber to " + filter);
        this.stats = stats;
        this.thread = new Serial(workers);
        this.backlog = new MessageQueue<>(budget, true, (item, reason) -> dropped++);
    }

    /** True if the handler was idle, and {@link #wake} must follow. */
    synchronized boolean add(InternalMessage message, DeliveryOptions delivery) {
        if (closed) {
            return false;
        }
        // There is no connection to end, so the disconnect policy drops the newest message and no more.
        backlog.offer(new MessageQueue.Item(message, delivery));
        boolean idle = !beingEmptied;
        beingEmptied = true;
        return idle;
    }

    void wake() {
        thread.execute(this::empty);
    }

    /** Calls back on a worker once the handler has caught up. */
    void whenEmptied(Runnable emptied) {
        wake();
        thread.execute(emptied);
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
        for (MessageQueue.Item item = next(); item != null; item = next()) {
            stats.add(Count.MESSAGES_DELIVERED, 1);
            try {
                handler.accept(MessageConversion.toMessage(item.message, item.options.retain(item.message)));
            } catch (Exception | Error e) {
                failures.add("its handler", e);
                if (FatalErrors.isOfTheJvm(e)) {
                    FatalErrors.reportAsUncaught(e);
                }
            }
        }
    }

    private synchronized MessageQueue.@Nullable Item next() {
        MessageQueue.Item item = backlog.peek(System.currentTimeMillis());
        if (item == null) {
            beingEmptied = false;
        } else {
            backlog.remove(item);
        }
        return item;
    }
}
