package io.skipcast.node.session;

import io.skipcast.node.backlog.FeedSpan;
import io.skipcast.node.membership.LeaseGate;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.RetainedPage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.retained.RetainedReads;
import io.skipcast.node.rpc.Countdown;
import io.skipcast.node.rpc.Slices;
import io.skipcast.node.stats.Stats;
import io.skipcast.node.storage.Storage;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries out SUBSCRIBE and UNSUBSCRIBE. A subscription is advertised, then the first page of its retained messages
 * is read, and then in one step it is acknowledged and starts to take live messages. The page follows, less what they
 * have replaced. A stored session's subscription takes them from the start, since its place in the log is what is stored.
 * All but that one step is done in slices.
 */
final class SubscribeHandler {
    /** A SUBSCRIBE that has not been answered. */
    static final class Request {
        private final int packetId;
        private final int filterCount;
        /** Shared by a connection's open requests, so that their filters take effect in order. */
        private final PacedTasks tasks;

        private final List<Boolean> granted = new ArrayList<>(1);
        private final List<Part> parts = new ArrayList<>(1);
        private boolean storing;
        private boolean replacesOptions;
        private boolean ready;
        private boolean abandoned;

        private Request(int packetId, int filterCount, PacedTasks tasks) {
            this.packetId = packetId;
            this.filterCount = filterCount;
            this.tasks = tasks;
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
        /** Whether its stored session has noted that it is owed them. */
        boolean noted;
        /** Its session's {@link Session#pacedOffers} as the read of its retained messages began. */
        long earlierOffers;

        Part(SessionSubscription subscription, SubscribeOptions options) {
            this.subscription = subscription;
            this.options = options;
        }
    }

    private final LeaseGate lease;
    private final Storage storage;
    private final Slices slices;
    private final SubscriptionIndex index;
    private final SessionTable table;
    private final RetainedReads retained;
    private final Stats stats;
    private final int maxSubscriptions;
    private final long clientQueueBytes;

    SubscribeHandler(
            LeaseGate lease,
            Storage storage,
            Slices slices,
            SubscriptionIndex index,
            SessionTable table,
            RetainedReads retained,
            Stats stats,
            int maxSubscriptions,
            long clientQueueBytes) {
        this.lease = lease;
        this.storage = storage;
        this.slices = slices;
        this.index = index;
        this.table = table;
        this.retained = retained;
        this.stats = stats;
        this.maxSubscriptions = maxSubscriptions;
        this.clientQueueBytes = clientQueueBytes;
    }

    RetainedSender retainedSenderFor(SessionConnection connection) {
        return new RetainedSender(connection, retained, lease, stats, clientQueueBytes / 4);
    }

    /** Adds the request to {@code open}, and runs {@code onReady} when it may be {@link #complete completed}. */
    void start(
            SessionConnection connection,
            int packetId,
            List<SubscribeOptions> subscriptions,
            Deque<Request> open,
            Runnable onReady) {
        Request request = new Request(
                packetId, subscriptions.size(), open.isEmpty() ? new PacedTasks(slices) : open.getLast().tasks);
        open.add(request);
        Countdown steps = new Countdown(() -> lease.then(() -> {
            request.ready = true;
            onReady.run();
        }));
        Iterator<SubscribeOptions> rest = subscriptions.iterator();
        Consumer<Runnable> next = finished -> {
            if (rest.hasNext()) {
                Runnable step = steps.add();
                begin(connection, request, rest.next(), () -> {
                    finished.run();
                    step.run();
                });
            } else {
                finished.run();
            }
            if (!rest.hasNext()) {
                if (request.storing) {
                    storage.whenStored(steps.add());
                }
                steps.start();
            }
        };
        // A request whose filters were all refused takes its turn too.
        for (int left = Math.max(1, subscriptions.size()); left > 0; left--) {
            request.tasks.add(next);
        }
    }

    void complete(Request request, SessionConnection connection) {
        connection.client.subscribed(request.packetId, request.granted);
        for (Part part : request.parts) {
            if (!connection.session().stored()) {
                index.activate(part.subscription, part.options);
            }
            if (part.retained != null) {
                part.retained.catchUp();
            }
        }
        if (request.replacesOptions) {
            index.reconsiderHeld(connection.session());
        }
        slices.forEach(request.parts, part -> sendFirstPage(connection, part));
    }

    /** The client has gone. A stored session keeps the subscriptions that have been made. */
    void abandon(Request request) {
        request.abandoned = true;
        slices.forEach(request.parts, part -> {
            if (part.retained != null) {
                part.retained.close();
            }
        });
    }

    void unsubscribe(Session session, List<Filter> filters, Consumer<List<Boolean>> done) {
        List<Boolean> existed = table.unsubscribe(session, filters);

        if (session.stored()) {
            storage.whenStored(() -> lease.then(() -> done.accept(existed)));
        } else {
            done.accept(existed);
        }
    }

    private void begin(SessionConnection connection, Request request, SubscribeOptions options, Runnable done) {
        Session session = connection.session();
        SessionSubscription existing = session.subscriptions.get(options.filter());
        boolean granted = !request.abandoned && (existing == null ? hasRoom(session) : hasRoomFor(existing, options));
        request.granted.add(granted);
        if (!granted) {
            done.run();
            return;
        }
        Part part = new Part(existing == null ? index.add(session, options) : existing, options);
        request.parts.add(part);
        request.replacesOptions |= existing != null && !existing.options.equals(options);
        if (session.stored() && (existing == null || !existing.options.equals(options))) {
            table.store(part.subscription, options);
            request.storing = true;
        } else if (existing == null && options.filter().shared()) {
            // Its key draws messages at once, and their origins would try again until it took them.
            index.activate(part.subscription, options);
        }
        index.advertise(
                part.subscription,
                wantsRetained(options, existing == null) ? () -> readFirstPage(connection, request, part, done) : done);
    }

    private boolean hasRoom(Session session) {
        return session.subscriptions.size() < maxSubscriptions
                && (session.backlog == null || session.backlog.shard().hasRoom())
                && table.grantsSubscriptions(session.user, 1);
    }

    /** Of a subscription that is replaced, only new options can take more memory. */
    private boolean hasRoomFor(SessionSubscription existing, SubscribeOptions options) {
        return options.query().isEmpty()
                || options.query().equals(existing.options.query())
                || table.grantsOptions(existing.session.user);
    }

    private void readFirstPage(SessionConnection connection, Request request, Part part, Runnable done) {
        if (request.abandoned) {
            done.run();
            return;
        }
        part.earlierOffers = connection.session().pacedOffers();
        part.retained = retained.start(part.options.filter().pattern(), "", () -> {
            RetainedReads.Read read = Objects.requireNonNull(part.retained);
            FeedSpan span = part.subscription.span;
            // The page may follow its SUBACK by some turns, and the client may be gone by then.
            if (span != null && request.filterCount > Slices.FIRST_STEPS && !request.abandoned && !read.isEmpty()) {
                connection.session().backlog().setRetainedAfter(span, "");
                part.noted = true;
            }
            if (read.bytes() > 0 && !connection.retained().admits(read.bytes())) {
                read.close();
                part.retained = null;
                part.postponed = true;
            }
            done.run();
        });
    }

    private static void sendFirstPage(SessionConnection connection, Part part) {
        RetainedPage page = part.retained == null ? RetainedPage.EMPTY : part.retained.close();
        if (connection.ended() || part.subscription.removed) {
            return;
        }
        if (part.postponed) {
            connection.retained().sendAfter(part.subscription, "");
        } else if (part.noted || !page.equals(RetainedPage.EMPTY)) {
            connection.retained().send(part.subscription, page, part.earlierOffers);
        }
    }

    private static boolean wantsRetained(SubscribeOptions options, boolean isNew) {
        return !options.filter().shared()
                && (options.sendRetained() == SubscribeOptions.SendRetained.ALWAYS
                        || (isNew && options.sendRetained() == SubscribeOptions.SendRetained.IF_NEW));
    }
}
