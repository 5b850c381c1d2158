package io.skipcast.broker.internal.embedded;

import io.skipcast.broker.BrokerException;
import io.skipcast.broker.Message;
import io.skipcast.broker.Subscription;
import io.skipcast.broker.internal.concurrent.Deadline;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.queue.QueueBudget;
import io.skipcast.node.stats.Stats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The in-process subscriptions. They outlive a node: each connects again whenever the broker is ready. */
public final class Subscribers {
    /** How the client ids of their sessions start. */
    static final String ID_PREFIX = "$in-process/";

    static final String ADDRESS = "in-process";

    private final NodeAccess node;
    private final QueueBudget budget;
    private final Stats stats;
    private final Executor workers;
    private final Duration patience;
    private final Set<Subscriber> all = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    // These belong to the node's thread.
    private final Set<Subscriber> inactive = new LinkedHashSet<>();
    private final List<HandlerQueue> toWake = new ArrayList<>();

    public Subscribers(NodeAccess node, QueueBudget budget, Stats stats, Executor workers, Duration patience) {
        this.node = node;
        this.budget = budget;
        this.stats = stats;
        this.workers = workers;
        this.patience = patience;
        node.loop().onOutput(() -> {
            toWake.forEach(HandlerQueue::wake);
            toWake.clear();
        });
    }

    /** Whether a session is one of these, and not a network client's. */
    public static boolean owns(String clientId, String address) {
        return clientId.startsWith(ID_PREFIX) && address.equals(ADDRESS);
    }

    public CompletableFuture<Subscription> subscribe(String filter, Consumer<Message> handler) {
        Subscriber subscriber = new Subscriber(Filter.parse(filter), Objects.requireNonNull(handler, "handler"));
        all.add(subscriber);
        if (closed) {
            subscriber.fail("the broker is closed", Runnable::run);
        } else {
            node.loop().execute(() -> {
                inactive.add(subscriber);
                subscriber.advance();
            });
        }
        return subscriber.active;
    }

    /** Connects those that wait, and gives up on those that have waited too long. Call it on the node's thread. */
    public void tick() {
        if (!inactive.isEmpty()) {
            List.copyOf(inactive).forEach(Subscriber::advance);
        }
    }

    /** Gives the handlers until the deadline for what they have been sent, and ends every subscription. */
    public void close(Deadline deadline) {
        closed = true;
        all.forEach(subscriber -> deadline.await(subscriber.inbox.flushed()));
        all.forEach(subscriber -> subscriber.fail("the broker closed first", workers));
    }

    final class Subscriber implements Subscription {
        final Filter filter;
        private final HandlerQueue inbox;
        private final CompletableFuture<Subscription> active = new CompletableFuture<>();
        private @Nullable Deadline activeBy = Deadline.after(patience);
        private @Nullable LocalConnection connection;

        Subscriber(Filter filter, Consumer<Message> handler) {
            this.filter = filter;
            this.inbox = new HandlerQueue(filter, handler, budget, stats, workers);
        }

        void activated() {
            inactive.remove(this);
            if (activeBy != null) {
                activeBy = null;
                workers.execute(() -> {
                    if (!active.complete(this)) {
                        close();
                    }
                });
            }
        }

        void whenDrained(Runnable drained) {
            inbox.whenEmptied(drained);
        }

        void dismissed() {
            inactive.add(this);
        }

        void deliver(InternalMessage message, DeliveryOptions delivery) {
            if (inbox.add(message, delivery)) {
                toWake.add(inbox);
            }
        }

        @Override
        public long dropped() {
            return inbox.dropped();
        }

        @Override
        public void close() {
            if (all.remove(this)) {
                inbox.close();
                node.loop().execute(() -> {
                    inactive.remove(this);
                    if (connection != null) {
                        connection.close();
                    }
                });
            }
        }

        private void advance() {
            if (!all.contains(this)) {
                inactive.remove(this);
            } else if (activeBy != null && activeBy.passed()) {
                fail("the broker was not ready within embedding.wait", workers);
            } else if ((connection == null || connection.ended())
                    && node.ready().getAsBoolean()) {
                connection = new LocalConnection(this, node.loop());
                connection.open(node.gateway());
            }
        }

        private void fail(String why, Executor where) {
            close();
            if (!active.isDone()) {
                where.execute(() -> active.completeExceptionally(new BrokerException(why)));
            }
        }
    }
}
