package io.skipcast.broker.internal.mqtt.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.transport.SubscribeRequest.Part;
import io.skipcast.node.client.ReplayHandle;
import io.skipcast.node.client.ReplayListener;
import io.skipcast.node.client.ReplayRequest;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.ReplayFailure;
import io.skipcast.node.model.RetainedPage;
import io.skipcast.node.model.Start;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.model.SubscribeOptions.SendRetained;
import io.skipcast.node.stats.Count;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A stream's filters, which are granted or refused together. They share one cursor where a history covers any of them, and are
 * ordinary subscriptions otherwise. After a gap the stream starts again like a new one, with the retained messages.
 */
final class StreamSubscription {
    private static final DeliveryOptions DELIVERY = DeliveryOptions.of(0, false, 0);

    private final ClientConnection connection;
    private final ClientStream stream;
    private final StreamRequest request;

    /** Why messages were missed, until the client is told. */
    private @Nullable String gap;

    StreamSubscription(ClientConnection connection, ClientStream stream, StreamRequest request) {
        this.connection = connection;
        this.stream = stream;
        this.request = request;
        this.gap = request.gap();
    }

    void start(AuthenticatedState admitted) {
        List<SubscribeOptions> filters = request.filters().stream()
                .map(filter -> new SubscribeOptions(filter, 0, false, false, SendRetained.ALWAYS, 0, request.query()))
                .toList();
        SubscribeRequest subscribe = new SubscribeRequest(0, filters, this::subscribed);
        admitted.subscriptions().judge(subscribe, () -> {
            if (requireGranted(subscribe)) {
                Start from = request.from();
                new Attempt(admitted, subscribe, from == null ? new Start.Live() : from).open();
            }
        });
    }

    private void subscribed(SubscribeRequest subscribe) {
        if (requireGranted(subscribe)) {
            openStream();
        }
    }

    private void openStream() {
        stream.open();
        if (gap != null) {
            deliverOwn(InternalMessage.of(StreamFormat.GAP, gap.getBytes(UTF_8), 0, false));
            gap = null;
        }
    }

    private void deliverOwn(InternalMessage message) {
        connection.node().deliveries().deliverOwn(message, DELIVERY);
    }

    /** False if a filter is refused, which ends the stream. */
    private boolean requireGranted(SubscribeRequest subscribe) {
        Part refused = subscribe.parts.stream()
                .filter(part -> !part.granted())
                .findFirst()
                .orElse(null);
        if (refused == null) {
            return true;
        }
        if (refused.cause != null) {
            stream.refuse(HttpRefusal.BAD_REQUEST, refused.cause);
        } else if (refused.code == Reason.TOPIC_FILTER_INVALID.code()) {
            stream.refuse(HttpRefusal.BAD_REQUEST, "a filter is over limits.topic-length or limits.topic-levels");
        } else if (refused.unjudged) {
            stream.refuse(HttpRefusal.UNAVAILABLE, "a plugin could not judge the subscription to " + refused.filter());
        } else if (refused.code == Reason.QUOTA_EXCEEDED.code()) {
            stream.refuse(HttpRefusal.OVER_QUOTA, "the client or its user has too many subscriptions");
        } else {
            if (refused.code == Reason.NOT_AUTHORIZED.code()) {
                connection.services().stats().add(Count.SUBSCRIPTIONS_DENIED, 1);
            }
            stream.refuse(HttpRefusal.FORBIDDEN, "the client may not subscribe to " + refused.filter());
        }
        return false;
    }

    /** One try at a cursor. The listener's methods and the handle belong to the node's thread, and the rest to the connection's. */
    private final class Attempt implements ReplayListener {
        private final AuthenticatedState admitted;
        private final NodeHandoff node;
        private final SubscribeRequest subscribe;
        private final Start from;

        private ReplayHandle handle = ReplayHandle.REFUSED;
        private boolean failed;

        Attempt(AuthenticatedState admitted, SubscribeRequest subscribe, Start from) {
            this.admitted = admitted;
            this.node = admitted.node();
            this.subscribe = subscribe;
            this.from = from;
        }

        void open() {
            List<String> patterns =
                    request.filters().stream().map(Filter::pattern).toList();
            node.replay(
                    new ReplayRequest(patterns, from, DELIVERY, false, request.query()),
                    this,
                    opening -> handle = opening);
        }

        @Override
        public void opened(String cursor) {
            onConnection(() -> {
                openStream();
                subscribe.parts.forEach(
                        part -> connection.tell(() -> admitted.hooks().subscribed(part.options)));
                if (from instanceof Start.Live) {
                    readRetained(0, "");
                } else {
                    report(cursor);
                    start();
                }
            });
        }

        @Override
        public void progressed(String cursor) {
            onConnection(() -> report(cursor));
        }

        @Override
        public void failed(ReplayFailure failure) {
            onConnection(() -> {
                failed = true;
                switch (failure.kind()) {
                    case GAP -> {
                        gap = failure.reason();
                        new Attempt(admitted, subscribe, new Start.Live()).open();
                    }
                    case NO_HISTORY -> subscribeWithoutCursor(failure);
                    case LIMIT -> stream.refuse(HttpRefusal.OVER_QUOTA, failure.reason());
                    case UNAVAILABLE -> stream.refuse(HttpRefusal.UNAVAILABLE, failure.reason());
                }
            });
        }

        private void subscribeWithoutCursor(ReplayFailure failure) {
            if (from instanceof Start.Now) {
                subscribe.parts.forEach(Part::skipRetained);
            } else if (!(from instanceof Start.Live)) {
                gap = failure.reason();
            }
            admitted.subscriptions().forward(subscribe);
        }

        /** They come before the first cursor, so that a client which is cut off among them does not resume without the rest. */
        private void readRetained(int filter, String afterTopic) {
            String pattern = request.filters().get(filter).pattern();
            node.loop()
                    .toNode()
                    .add(() -> connection
                            .services()
                            .gateway()
                            .readRetained(
                                    pattern,
                                    afterTopic,
                                    found -> {
                                        RetainedPage page = withinQueue(found);
                                        handle.sendRetained(page.messages());
                                        onConnection(() -> pageSent(filter, page));
                                    },
                                    () -> failed(new ReplayFailure(
                                            ReplayFailure.Kind.UNAVAILABLE,
                                            "the broker is not in a working cluster"))));
        }

        /** The start of a page that fits the client's queue with room to spare. */
        private RetainedPage withinQueue(RetainedPage page) {
            long roomBytes = connection.services().queues().clientBytes() / 2;
            List<InternalMessage> messages = page.messages();
            for (int i = 0; i < messages.size(); i++) {
                roomBytes -= messages.get(i).weight();
                if (roomBytes < 0 && i > 0) {
                    return new RetainedPage(
                            messages.subList(0, i),
                            Optional.of(messages.get(i - 1).topic()));
                }
            }
            return page;
        }

        private void pageSent(int filter, RetainedPage page) {
            admitted.deliveries().whenDrained(() -> {
                if (page.resumeAfter().isPresent()) {
                    readRetained(filter, page.resumeAfter().get());
                } else if (filter + 1 < request.filters().size()) {
                    readRetained(filter + 1, "");
                } else if (!failed) {
                    start();
                }
            });
        }

        private void start() {
            node.loop().toNode().add(() -> {
                handle.start();
                handle.reportProgress();
            });
        }

        private void report(String cursor) {
            deliverOwn(InternalMessage.of(StreamFormat.PROGRESS, new byte[0], 0, false)
                    .withCursor(cursor));
        }

        private void onConnection(Runnable task) {
            node.loop()
                    .fromNode()
                    .add(() -> connection.ifOpen(open -> {
                        if (!failed) {
                            task.run();
                        }
                    }));
        }
    }
}
