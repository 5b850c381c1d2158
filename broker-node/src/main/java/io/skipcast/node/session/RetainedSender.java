package io.skipcast.node.session;

import io.skipcast.node.backlog.Backlog;
import io.skipcast.node.backlog.BacklogSender;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.RetainedPage;
import io.skipcast.node.retained.RetainedReads;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.stats.Stats;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sends one connection the retained messages of its subscriptions, at the pace at which it takes them. A first page goes
 * out with the SUBACK. Each further page is read once the one before has left, so any number fits through a small queue.
 */
final class RetainedSender {
    private final SessionConnection connection;
    private final RetainedReads reads;
    private final LeaseGate lease;
    private final Stats stats;
    private final long limitBytes;

    /** The topic after which each subscription's next page begins. */
    private final Map<SessionSubscription, String> owed = new LinkedHashMap<>();

    private RetainedReads.@Nullable Read reading;
    private boolean busy;
    private long firstPageBytes;

    /** {@code limitBytes} is what first pages may take before the connection has shown that it reads. */
    RetainedSender(SessionConnection connection, RetainedReads reads, LeaseGate lease, Stats stats, long limitBytes) {
        this.stats = stats;
        this.connection = connection;
        this.reads = reads;
        this.lease = lease;
        this.limitBytes = limitBytes;
    }

    /** Whether a first page may go out with its SUBACK. If not, the subscription must wait for its turn. */
    boolean admits(long bytes) {
        boolean room = firstPageBytes < limitBytes;
        firstPageBytes += room ? bytes : 0;
        return room;
    }

    /** {@code earlierOffers} is what {@link Session#pacedOffers} was as the page's read began. */
    void send(SessionSubscription subscription, RetainedPage page, long earlierOffers) {
        DeliveryOptions options = subscription.delivery.keepingRetain();
        Backlog backlog = subscription.session.backlog;
        for (InternalMessage message : page.messages()) {
            if (!connection.client.mayReceive(message.topic())) {
                stats.add(Drop.NOT_AUTHORIZED, 1);
            } else if (!subscription.narrowing.matches(message)) {
                stats.add(Count.MESSAGES_FILTERED, 1);
            } else if (options.intervalMillis() > 0 && holdsNewer(message.topic(), earlierOffers)) {
                stats.add(Count.MESSAGES_CONFLATED, 1);
            } else if (backlog != null && options.qos(message) > 0) {
                backlog.append(message, options);
            } else {
                subscription.session.deliver(message, options);
            }
        }
        sendAfter(subscription, page.resumeAfter().orElse(null));
    }

    /** Null means that nothing more is owed. */
    void sendAfter(SessionSubscription subscription, @Nullable String topic) {
        owed.compute(subscription, (same, before) -> topic);
        if (subscription.span != null) {
            subscription.session.backlog().setRetainedAfter(subscription.span, topic);
        }
        awaitRoom();
    }

    void close() {
        if (reading != null) {
            reading.close();
        }
    }

    /** A live message that came during the read may be newer than the page. If it was retained, the page knows of it. */
    private boolean holdsNewer(String topic, long earlierOffers) {
        InternalMessage held = connection.pacer().heldAfter(earlierOffers, topic);
        return held != null && !held.retain();
    }

    private void awaitRoom() {
        if (!busy && !owed.isEmpty()) {
            busy = true;
            Runnable drain = () -> connection.whenDrained(this::readNext);
            BacklogSender sender = connection.session().sender();
            if (sender == null) {
                drain.run();
            } else {
                sender.whenIdle(drain);
            }
        }
    }

    private void readNext() {
        firstPageBytes = 0;
        while (!owed.isEmpty()) {
            SessionSubscription subscription = owed.keySet().iterator().next();
            String after = Objects.requireNonNull(owed.get(subscription));
            if (!subscription.removed) {
                long earlierOffers = subscription.session.pacedOffers();
                reading = reads.start(
                        subscription.filter().pattern(),
                        after,
                        () -> lease.then(() -> pageCame(subscription, after, earlierOffers)));
                return;
            }
            owed.remove(subscription);
        }
        busy = false;
    }

    private void pageCame(SessionSubscription subscription, String after, long earlierOffers) {
        if (connection.ended()) {
            return;
        }
        RetainedPage page = Objects.requireNonNull(reading).close();
        reading = null;
        // Another SUBSCRIBE may have started the filter again meanwhile.
        if (!subscription.removed && after.equals(owed.get(subscription))) {
            send(subscription, page, earlierOffers);
        }
        busy = false;
        awaitRoom();
    }
}
