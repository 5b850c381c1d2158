package io.skipcast.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes messages from the network to the application, in order. At QoS 1 and 2 a message is acknowledged only once it is
 * handled, so a slow or failing handler holds the broker back. Nothing holds QoS 0 back, so what is over the limit is
 * dropped, unless it has a cursor: see {@link Resumption}. All but {@link #receive} and the counts belong to the handlers' executor.
 */
final class Inbox {
    private static final Logger LOG = LoggerFactory.getLogger(Inbox.class);
    /** Roughly what the objects of a waiting message weigh. */
    private static final int OVERHEAD_BYTES = 256;

    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long MAX_PAUSE_MILLIS = 10_000;
    /** How long a message of an earlier run waits for a subscription, before the listener hears of it. */
    private static final long UNCLAIMED_MILLIS = 5_000;

    private final Executor handlers;
    private final Subscriptions subscriptions;
    private final Predicate<Mqtt5Publish> onReplyTopic;
    private final ClientListener listener;
    private final long limitBytes;
    private final AtomicLong waitingBytes = new AtomicLong();
    private final AtomicLong dropped = new AtomicLong();
    /** Messages that were taken, and are neither acknowledged nor dropped. */
    private final AtomicLong unsettled = new AtomicLong();

    private final Deque<Delivery> waiting = new ArrayDeque<>();
    private final Set<Delivery> unclaimed = new LinkedHashSet<>();
    private final CompletableFuture<Void> finished = new CompletableFuture<>();
    private long subscriptionsSeen;
    private boolean pausing;
    private boolean warnedOfUnclaimed;
    private boolean warnedOfReplies;
    private volatile boolean taking = true;
    private volatile boolean stopped;

    private final class Delivery {
        final Message message;
        /** Whether it must be handled, as it is owed an acknowledgement or a cursor will pass over it. */
        final boolean reliable;

        /** The handlers that have yet to return from it, once it has been matched. */
        final Queue<Subscriptions.Entry> owed = new ArrayDeque<>(1);

        int failures;

        private final Runnable onHandled;

        Delivery(Mqtt5Publish packet, boolean reliable, Runnable onHandled) {
            this.reliable = reliable;
            this.onHandled = onHandled;
            message = new Message(packet, new Receipt(this::settle));
        }

        private void settle() {
            try {
                if (message.qos() != Qos.AT_MOST_ONCE) {
                    message.packet().acknowledge();
                }
            } catch (RejectedExecutionException e) {
                LOG.debug("The client ended while its handler ran");
            }
            onHandled.run();

            unsettled.decrementAndGet();
            if (!taking) {
                wake();
            }
        }
    }

    Inbox(
            Executor handlers,
            Subscriptions subscriptions,
            Predicate<Mqtt5Publish> onReplyTopic,
            ClientListener listener,
            long limitBytes) {
        this.handlers = handlers;
        this.subscriptions = subscriptions;
        this.onReplyTopic = onReplyTopic;
        this.listener = listener;
        this.limitBytes = limitBytes;
    }

    /** What a message takes of a buffer. Above QoS 0 it is the receive window that bounds them. */
    static long bufferedBytes(Mqtt5Publish packet) {
        return packet.getQos() == MqttQos.AT_MOST_ONCE ? new Message(packet, null).packetBytes() + OVERHEAD_BYTES : 0;
    }

    void receive(Mqtt5Publish packet) {
        if (!taking) {
            return;
        }
        if (packet.getTopic().toString().equals(Resumption.CURSORS_TOPIC)) {
            subscriptions.cursorMoved(packet);
            packet.acknowledge();
            return;
        }
        Subscriptions.Claim claim = subscriptions.claim(packet);
        if (claim != null) {
            receiveWithCursor(packet, claim);
        } else if (packet.getQos() == MqttQos.AT_MOST_ONCE && waitingBytes.get() >= limitBytes) {
            if (dropped.getAndIncrement() == 0) {
                LOG.warn("Dropping QoS 0 messages: the handlers are {} bytes behind", limitBytes);
            }
        } else {
            long bytes = bufferedBytes(packet);
            waitingBytes.addAndGet(bytes);
            add(new Delivery(packet, packet.getQos() != MqttQos.AT_MOST_ONCE, () -> waitingBytes.addAndGet(-bytes)));
        }
    }

    private void receiveWithCursor(Mqtt5Publish packet, Subscriptions.Claim claim) {
        Runnable onHandled = claim.handled();
        if (onHandled != null) {
            Delivery delivery = new Delivery(packet, true, onHandled);
            delivery.owed.add(claim.entry());
            add(delivery);
        } else if (packet.getQos() != MqttQos.AT_MOST_ONCE) {
            packet.acknowledge();
        }
    }

    private void add(Delivery delivery) {

        unsettled.incrementAndGet();
        handlers.execute(() -> {
            waiting.add(delivery);
            handleWaiting();
        });
    }

    void countDropped() {
        dropped.incrementAndGet();
    }

    long dropped() {
        return dropped.get();
    }

    /** The subscriptions have changed, so messages that none claimed may have a handler now. */
    void wake() {
        handlers.execute(this::handleWaiting);
    }

    /** Takes no more. The result completes once all that it has taken and has a handler for is acknowledged. */
    CompletableFuture<Void> finish() {
        taking = false;
        wake();
        return finished;
    }

    /** Starts no more handlers. The result completes once none is running. */
    CompletableFuture<Void> stop() {
        taking = false;
        stopped = true;
        return CompletableFuture.runAsync(subscriptions::saveCursors, handlers);
    }

    /** Counts what was taken and never handled, once the session that held it has ended. */
    void countUnfinished() {
        long lost = unsettled.get();
        if (lost > 0) {
            dropped.addAndGet(lost);
            LOG.warn("The client closed with {} messages unhandled, and its session has ended", lost);
        }
    }

    private void handleWaiting() {
        while (!stopped && !pausing) {
            reclaim();
            Delivery next = waiting.peek();
            if (next == null) {
                break;
            }
            if (handle(next)) {
                waiting.remove();
            } else {
                pause(next.failures);
            }
        }
        if (stopped || (!taking && unsettled.get() <= unclaimed.size())) {
            subscriptions.saveCursors();
            finished.complete(null);
        }
    }

    /** False if it must be tried again. */
    private boolean handle(Delivery delivery) {
        Message message = delivery.message;
        if (delivery.owed.isEmpty() && delivery.failures == 0) {
            delivery.owed.addAll(subscriptions.matching(message));
            if (delivery.owed.isEmpty()) {
                setAside(delivery);
                return true;
            }
        }
        while (!delivery.owed.isEmpty() && !message.receipt().settled()) {
            Subscriptions.Entry entry = delivery.owed.element();
            boolean failed = subscriptions.isOpen(entry) && !call(entry.handler(), delivery);
            if (failed && delivery.reliable && !message.receipt().settled()) {
                return false;
            }
            delivery.owed.remove();
        }
        message.receipt().release();
        return true;
    }

    private boolean call(Consumer<Message> handler, Delivery delivery) {
        Message message = delivery.message;
        try {
            handler.accept(message);
            message.receipt().callEnded(false);
            return true;
        } catch (Throwable failure) {
            message.receipt().callEnded(true);
            LOG.error("A handler has failed on {}, {} times so far", message, ++delivery.failures, failure);
            try {
                listener.onHandlerFailed(message, failure, delivery.failures);
            } catch (Throwable e) {
                LOG.error("The listener failed too", e);
            }
            return false;
        }
    }

    private void pause(int failures) {
        pausing = true;
        after(Math.min(MAX_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(failures - 1, 16)), () -> {
            pausing = false;
            handleWaiting();
        });
    }

    private void setAside(Delivery delivery) {
        if (onReplyTopic.test(delivery.message.packet())) {
            dropReply(delivery.message);
        } else if (delivery.message.qos() == Qos.AT_MOST_ONCE || subscriptions.wasDropped(delivery.message)) {
            call(listener::onUnclaimed, delivery);
            delivery.message.receipt().release();
        } else if (unclaimed.add(delivery)) {
            after(UNCLAIMED_MILLIS, () -> reportUnclaimed(delivery));
        }
    }

    /** The client subscribed to the reply topic by itself, so it cannot wait for the application to claim these. */
    private void dropReply(Message reply) {
        dropped.incrementAndGet();
        if (!warnedOfReplies) {
            warnedOfReplies = true;
            LOG.warn("Dropping replies that no request waits for, such as {}", reply);
        }
        reply.receipt().release();
    }

    private void reportUnclaimed(Delivery delivery) {
        reclaim();
        if (!stopped && unclaimed.contains(delivery)) {
            Receipt receipt = delivery.message.receipt();
            if ((call(listener::onUnclaimed, delivery) && !receipt.kept()) || receipt.settled()) {
                unclaimed.remove(delivery);
                receipt.release();
            } else if (!warnedOfUnclaimed) {
                warnedOfUnclaimed = true;
                LOG.warn(
                        "No subscription claims {}, which an earlier run of the session asked for. It is kept, and holds back later messages once the receive window is full. Subscribe to it, or drop its filter with unsubscribe()",
                        delivery.message);
            }
            delivery.failures = 0;
        }
        handleWaiting();
    }

    /** Puts the unclaimed messages that can go on now ahead of the others, which came after them. */
    private void reclaim() {
        long changes = subscriptions.changes();
        if (changes != subscriptionsSeen) {
            subscriptionsSeen = changes;
            List<Delivery> claimed = unclaimed.stream()
                    .filter(delivery ->
                            !subscriptions.matching(delivery.message).isEmpty()
                                    || subscriptions.wasDropped(delivery.message))
                    .toList();
            for (int i = claimed.size() - 1; i >= 0; i--) {
                unclaimed.remove(claimed.get(i));
                waiting.addFirst(claimed.get(i));
            }
        }
    }

    private void after(long millis, Runnable task) {
        CompletableFuture.delayedExecutor(millis, MILLISECONDS, handlers).execute(task);
    }
}
