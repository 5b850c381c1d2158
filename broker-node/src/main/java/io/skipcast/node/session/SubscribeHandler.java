package io.skipcast.node.session;

import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.RetainedPage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.retained.RetainedReads;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.storage.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries out SUBSCRIBE and UNSUBSCRIBE. A subscription is advertised, then the first page of its retained messages
 * is read, and then in one step it is acknowledged, gets that page and starts to take live messages. A stored session's
 * subscription takes them from the start, since its place in the log is what is stored.
 */
final class SubscribeHandler {
    /** A SUBSCRIBE that has not been answered. */
    static final class Request {
        private final int packetId;
        private final List<Boolean> granted = new ArrayList<>();
        private final List<Part> parts = new ArrayList<>();
        private boolean ready;
        private boolean abandoned;

        private Request(int packetId) {
            this.packetId = packetId;
        }

        boolean ready() {
            return ready;
        }
    }

    private static final class Part {
        final SessionSubscription subscription;
        final SubscribeOptions options;
        RetainedReads.@Nullable Read retained;

        /** Whether its retained messages wait until the connection has room. */
        boolean postponed;

        Part(SessionSubscription subscription, SubscribeOptions options) {
            this.subscription = subscription;
            this.options = options;
        }
    }

    private final LeaseGate lease;
    private final Storage storage;
    private final SubscriptionIndex index;
    private final SessionTable table;
    private final RetainedReads retained;
    private final int maxSubscriptions;
    private final long clientQueueBytes;

    SubscribeHandler(
            LeaseGate lease,
            Storage storage,
            SubscriptionIndex index,
            SessionTable table,
            RetainedReads retained,
            int maxSubscriptions,
            long clientQueueBytes) {
        this.lease = lease;
        this.storage = storage;
        this.index = index;
        this.table = table;
        this.retained = retained;
        this.maxSubscriptions = maxSubscriptions;
        this.clientQueueBytes = clientQueueBytes;
    }

    RetainedSender retainedSenderFor(SessionConnection connection) {
        return new RetainedSender(connection, retained, lease, clientQueueBytes / 4);
    }

    /** Adds the request to {@code open}, and runs {@code onReady} when it may be {@link #complete completed}. */
    void start(
            SessionConnection connection,
            int packetId,
            List<SubscribeOptions> subscriptions,
            Queue<Request> open,
            Runnable onReady) {
        Session session = connection.session();
        Request request = new Request(packetId);
        open.add(request);
        Countdown steps = new Countdown(() -> lease.then(() -> {
            request.ready = true;
            onReady.run();
        }));
        for (SubscribeOptions options : subscriptions) {
            SessionSubscription existing = session.subscriptions.get(options.filter());
            boolean room = session.subscriptions.size() < maxSubscriptions
                    && (session.backlog == null || session.backlog.shard().hasRoom())
                    && (existing != null || table.grantsMemory());
            request.granted.add(existing != null || room);
            if (existing != null || room) {
                Part part = new Part(existing == null ? index.add(session, options) : existing, options);
                request.parts.add(part);
                if (session.stored() && (existing == null || !existing.options.equals(options))) {
                    table.store(part.subscription, options);
                    storage.whenStored(steps.add());
                } else if (existing == null && options.filter().shared()) {
                    // Its key draws messages at once, and their origins would try again until it took them.
                    index.activate(part.subscription, options);
                }
                advertise(connection, request, part, wantsRetained(options, existing == null), steps.add());
            }
        }
        steps.start();
    }

    void complete(Request request, SessionConnection connection) {
        connection.client.subscribed(request.packetId, request.granted);
        for (Part part : request.parts) {
            RetainedPage page = part.retained == null ? RetainedPage.EMPTY : part.retained.close(false);
            SessionSubscription subscription = part.subscription;
            if (subscription.session.stored()
                    ? subscription.isRemoved()
                    : !index.activate(subscription, part.options)) {
                continue;
            }
            if (part.postponed) {
                connection.retained().sendAfter(subscription, "");
            } else if (!page.equals(RetainedPage.EMPTY)) {
                connection.retained().send(subscription, page);
            }
        }
    }

    /** The client has gone. A stored session keeps the subscriptions. */
    void abandon(Request request) {
        request.abandoned = true;
        for (Part part : request.parts) {
            if (part.retained != null) {
                part.retained.close(false);
            }
        }
    }

    void unsubscribe(Session session, List<Filter> filters, Consumer<List<Boolean>> done) {
        List<Boolean> existed = new ArrayList<>();
        for (Filter filter : filters) {
            SessionSubscription subscription = session.subscriptions.get(filter);
            existed.add(subscription != null);
            if (subscription != null) {
                table.unsubscribe(subscription);
            }
        }
        if (session.stored()) {
            storage.whenStored(() -> lease.then(() -> done.accept(existed)));
        } else {
            done.accept(existed);
        }
    }

    private void advertise(
            SessionConnection connection, Request request, Part part, boolean readRetained, Runnable done) {
        index.advertise(part.subscription, () -> {
            if (!readRetained || request.abandoned) {
                done.run();
                return;
            }
            part.retained = retained.start(part.options.filter().pattern(), "", () -> {
                RetainedReads.Read read = Objects.requireNonNull(part.retained);
                if (read.bytes() > 0 && !connection.retained().admits(read.bytes())) {
                    read.close(false);
                    part.retained = null;
                    part.postponed = true;
                }
                done.run();
            });
        });
    }

    private static boolean wantsRetained(SubscribeOptions options, boolean isNew) {
        return !options.filter().shared()
                && (options.sendRetained() == SubscribeOptions.SendRetained.ALWAYS
                        || (isNew && options.sendRetained() == SubscribeOptions.SendRetained.IF_NEW));
    }
}
