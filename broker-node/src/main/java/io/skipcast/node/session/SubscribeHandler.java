package io.skipcast.node.session;

import io.skipcast.node.membership.Parts;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.retained.RetainedReads;
import io.skipcast.node.rpc.Countdown;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries out SUBSCRIBE and UNSUBSCRIBE. A subscription is journaled and advertised, then its retained messages are
 * read, and then in one step it is acknowledged, gets those messages and starts to take live ones.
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

        Part(SessionSubscription subscription, SubscribeOptions options) {
            this.subscription = subscription;
            this.options = options;
        }
    }

    private final Parts parts;
    private final SubscriptionIndex index;
    private final SessionTable table;
    private final RetainedReads retained;
    private final Dispatcher dispatcher;
    private final int maxSubscriptions;

    SubscribeHandler(
            Parts parts,
            SubscriptionIndex index,
            SessionTable table,
            RetainedReads retained,
            Dispatcher dispatcher,
            int maxSubscriptions) {
        this.parts = parts;
        this.index = index;
        this.table = table;
        this.retained = retained;
        this.dispatcher = dispatcher;
        this.maxSubscriptions = maxSubscriptions;
    }

    /** Adds the request to {@code open}, and runs {@code onReady} when it may be {@link #complete completed}. */
    void start(
            Session session,
            int packetId,
            List<SubscribeOptions> subscriptions,
            Queue<Request> open,
            Runnable onReady) {
        Request request = new Request(packetId);
        open.add(request);
        Countdown steps = new Countdown(() -> parts.serving().then(() -> {
            request.ready = true;
            onReady.run();
        }));
        for (SubscribeOptions options : subscriptions) {
            SessionSubscription existing = session.subscriptions.get(options.filter());
            boolean room = session.subscriptions.size() < maxSubscriptions
                    && (!session.stored() || parts.ledger().journal().hasRoom())
                    && (existing != null || table.grantsMemory());
            request.granted.add(existing != null || room);
            if (existing != null || room) {
                Part part = new Part(existing == null ? index.add(session, options) : existing, options);
                request.parts.add(part);
                if (existing == null && options.filter().shared()) {
                    // Its key draws messages at once, and their origins would try again until it took them.
                    index.activate(part.subscription, options);
                }
                if (existing == null || !existing.options.equals(options)) {
                    save(part, steps);
                }
                advertise(request, part, wantsRetained(options, existing == null), steps.add());
            }
        }
        steps.start();
    }

    void complete(Request request, Client client) {
        client.subscribed(request.packetId, request.granted);
        for (Part part : request.parts) {
            Collection<InternalMessage> messages = part.retained == null ? List.of() : part.retained.close();
            if (index.activate(part.subscription, part.options)) {
                dispatcher.deliverRetained(part.subscription, messages);
            }
        }
    }

    /** The client has gone. Its session keeps the subscriptions, which are in the journal already. */
    void abandon(Request request) {
        request.abandoned = true;
        for (Part part : request.parts) {
            index.activate(part.subscription, part.options);
            if (part.retained != null) {
                part.retained.close();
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
            parts.serving().whenStored(() -> done.accept(existed));
        } else {
            done.accept(existed);
        }
    }

    private void save(Part part, Countdown steps) {
        if (part.subscription.session.stored()) {
            table.save(part.subscription, part.options);
            parts.ledger().whenStored(steps.add());
        }
    }

    private void advertise(Request request, Part part, boolean readRetained, Runnable done) {
        index.advertise(part.subscription, () -> {
            if (readRetained && !request.abandoned) {
                part.retained = retained.start(part.options.filter().pattern(), done);
            } else {
                done.run();
            }
        });
    }

    private static boolean wantsRetained(SubscribeOptions options, boolean isNew) {
        return !options.filter().shared()
                && (options.sendRetained() == SubscribeOptions.SendRetained.ALWAYS
                        || (isNew && options.sendRetained() == SubscribeOptions.SendRetained.IF_NEW));
    }
}
