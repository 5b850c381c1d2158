package io.skipcast.broker.internal.http;

import io.skipcast.broker.internal.mqtt.transport.ConnectionLoop;
import io.skipcast.broker.internal.mqtt.transport.HttpRefusal;
import io.skipcast.broker.internal.security.gate.ConnectionHooks;
import io.skipcast.broker.plugin.Sink;
import io.skipcast.node.client.ClientHandle;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.stats.Count;
import java.util.BitSet;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Publishes one request's messages, in a clean session that lasts as long as that takes. The node calls it on its own thread,
 * and each call crosses to the request's loop, where all state is.
 */
final class BatchSession implements ConnectedClient {
    private static final HttpRefusal FULL =
            new HttpRefusal(HttpRefusal.OVER_QUOTA, "the broker's storage, or the user's share of it, is full");
    private static final HttpRefusal UNAVAILABLE =
            new HttpRefusal(HttpRefusal.UNAVAILABLE, "the broker is not in a working cluster, or is shutting down");

    private final ConnectionLoop loop;
    private final ConnectionHooks hooks;
    private final List<@Nullable InternalMessage> messages;
    private final Consumer<SortedMap<Integer, HttpRefusal>> done;
    private final SortedMap<Integer, HttpRefusal> failures = new TreeMap<>();
    private final BitSet awaitingNode = new BitSet();
    private int awaitingSinks;
    private boolean ended;

    @SuppressWarnings("NullAway.Init") // Set on the node's thread by the first call that crosses.
    private ClientHandle handle;

    /** A null is a message that a plugin discarded. {@code done} hears, by index, of those that were not acknowledged. */
    BatchSession(
            ConnectionLoop loop,
            ConnectionHooks hooks,
            List<@Nullable InternalMessage> messages,
            Consumer<SortedMap<Integer, HttpRefusal>> done) {
        this.loop = loop;
        this.hooks = hooks;
        this.messages = messages;
        this.done = done;
        for (int i = 0; i < messages.size(); i++) {
            awaitingNode.set(i, messages.get(i) != null);
        }
    }

    void start(ConnectRequest request) {
        loop.toNode().add(() -> handle = loop.connectToNode(this, request));
    }

    @Override
    public void accepted(boolean sessionPresent, boolean stored) {
        onLoop(() -> {
            for (int i = 0; i < messages.size(); i++) {
                InternalMessage message = messages.get(i);
                if (message != null) {
                    publish(i, message);
                }
            }
            loop.toNode().add(() -> handle.reportWhenPublished());
        });
    }

    @Override
    public void published(int packetId, PublishOutcome outcome) {
        onLoop(() -> {
            awaitingNode.clear(packetId - 1);
            if (outcome != PublishOutcome.ACCEPTED) {
                failures.put(packetId - 1, outcome == PublishOutcome.UNAVAILABLE ? UNAVAILABLE : FULL);
            }
            finishIfAnswered();
        });
    }

    /** The only answer to the messages at QoS 0. */
    @Override
    public void allPublished() {
        onLoop(() -> {
            for (int i = 0; i < messages.size(); i++) {
                InternalMessage message = messages.get(i);
                if (message != null && message.qos() == 0) {
                    awaitingNode.clear(i);
                }
            }
            finishIfAnswered();
        });
    }

    @Override
    public void dismiss(DisconnectReason reason) {
        onLoop(() -> {
            awaitingNode.stream().forEach(index -> failures.put(index, UNAVAILABLE));
            awaitingNode.clear();
            finishIfAnswered();
        });
    }

    private void publish(int index, InternalMessage message) {
        CompletionStage<?> sunk = hooks.sink(message);
        loop.toNode().add(() -> handle.publish(message, message.qos() == 0 ? 0 : index + 1));
        loop.toNode().charge(message.weight());
        if (sunk != null && message.qos() > 0) {
            awaitingSinks++;
            sunk.whenComplete((ignored, failure) -> loop.loop().execute(() -> sinkAnswered(index, failure)));
        }
    }

    private void sinkAnswered(int index, @Nullable Throwable failure) {
        awaitingSinks--;
        if (failure != null) {
            loop.services().stats().add(Count.PUBLISHES_REFUSED, 1);
            boolean refused =
                    failure instanceof Sink.RefusedException || failure.getCause() instanceof Sink.RefusedException;
            failures.putIfAbsent(
                    index,
                    refused
                            ? new HttpRefusal(HttpRefusal.FORBIDDEN, "a plugin would not take the message")
                            : new HttpRefusal(HttpRefusal.UNAVAILABLE, "the message could not be passed on"));
        }
        finishIfAnswered();
    }

    private void finishIfAnswered() {
        if (awaitingNode.isEmpty() && awaitingSinks == 0) {
            ended = true;
            loop.toNode().add(() -> {
                if (handle != null) {
                    handle.closed(true, false, 0);
                }
            });
            done.accept(failures);
        }
    }

    private void onLoop(Runnable task) {
        loop.fromNode().add(() -> {
            if (!ended) {
                task.run();
            }
        });
    }

    // It subscribes to nothing, and its packet ids end with it.

    @Override
    public void subscribed(int packetId, List<Boolean> granted) {}

    @Override
    public void unsubscribed(int packetId, List<Boolean> existed) {}

    @Override
    public void released(int packetId, boolean known) {}

    @Override
    public void deliver(InternalMessage message, DeliveryOptions options) {}

    @Override
    public void deliverStored(InternalMessage message, DeliveryOptions options, int packetId, boolean duplicate) {}

    @Override
    public void releaseStored(int packetId) {}

    @Override
    public void reportWhenDrained() {}
}
