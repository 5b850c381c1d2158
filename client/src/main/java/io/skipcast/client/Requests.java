package io.skipcast.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.datatypes.MqttTopic;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.skipcast.client.ClientException.Reason;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The requests that wait for their replies. Replies come on one topic of the client's own, which the first request subscribes
 * to. That subscription is part of the session, so a reply follows the client when it moves.
 */
final class Requests {
    /** Roughly what the objects of a waiting request weigh. */
    private static final int OVERHEAD_BYTES = 512;

    private final Connection connection;
    private final Subscriptions subscriptions;
    private final Outbox outbox;
    private final long limitBytes;
    private final Map<ByteBuffer, CompletableFuture<Message>> waiting = new ConcurrentHashMap<>();
    private final AtomicLong waitingBytes = new AtomicLong();
    private volatile @Nullable MqttTopic topic;
    private @Nullable CompletableFuture<?> subscribed;
    /** Completes once the latest request has gone to the outbox, or has failed. */
    private CompletableFuture<Void> lastTurn = CompletableFuture.completedFuture(null);

    Requests(Connection connection, Subscriptions subscriptions, Outbox outbox, long limitBytes) {
        this.connection = connection;
        this.subscriptions = subscriptions;
        this.outbox = outbox;
        this.limitBytes = limitBytes;
    }

    /** Call before the first message, since a durable session may hold replies to an earlier run. */
    void receiveOn(MqttTopic replyTopic) {
        topic = replyTopic;
    }

    /** Waits while the publish buffer is full. The result completes on a network thread. */
    CompletableFuture<Message> send(Message request, long timeoutMillis) {
        String what = "the request to " + request.topic() + " failed";
        MqttTopic replyTopic = topic;
        if (replyTopic == null || connection.ended().isDone()) {
            return CompletableFuture.failedFuture(Failures.closed(what));
        }
        long bytes = request.packetBytes() + OVERHEAD_BYTES;
        if (waitingBytes.getAndAdd(bytes) >= limitBytes) {
            waitingBytes.addAndGet(-bytes);
            return CompletableFuture.failedFuture(new ClientException(
                    Reason.BUSY, what + ": as much as the publish buffer holds waits for replies", null));
        }
        ByteBuffer id = newId();
        CompletableFuture<Message> reply = new CompletableFuture<Message>().orTimeout(timeoutMillis, MILLISECONDS);
        waiting.put(id, reply);
        publishInTurn(address(request, replyTopic, id, timeoutMillis), replyTopic, reply);
        return reply.handle((message, failure) -> {
            waiting.remove(id);
            waitingBytes.addAndGet(-bytes);
            return outcome(what, message, failure, timeoutMillis);
        });
    }

    /** True if a waiting request took it. It does not wait behind the handlers, one of which may be waiting for it. */
    boolean receive(Mqtt5Publish packet) {
        CompletableFuture<Message> reply = isOnReplyTopic(packet)
                ? packet.getCorrelationData().map(waiting::get).orElse(null)
                : null;
        if (reply == null || !reply.complete(new Message(packet, null))) {
            return false;
        }
        packet.acknowledge();
        return true;
    }

    boolean isOnReplyTopic(Mqtt5Publish packet) {
        return packet.getTopic().equals(topic);
    }

    void abandon() {
        waiting.values().forEach(reply -> reply.cancel(false));
    }

    /** Publishes once the reply topic is subscribed to, and after the requests that came before. */
    private void publishInTurn(Message request, MqttTopic replyTopic, CompletableFuture<Message> reply) {
        CompletableFuture<Void> turn = new CompletableFuture<>();
        CompletableFuture<?> due = CompletableFuture.allOf(subscribe(replyTopic), takeTurn(turn));
        // Publishing may wait, which the thread that brings the SUBACK must not.
        due.whenCompleteAsync(
                (none, failure) -> {
                    try {
                        if (failure != null) {
                            reply.completeExceptionally(failure);
                        } else if (!reply.isDone()) {
                            outbox.publish(request).thenApply(sent -> true).exceptionally(reply::completeExceptionally);
                        }
                    } finally {
                        turn.complete(null);
                    }
                },
                due.isDone() ? Runnable::run : Threads.CALLBACKS);
    }

    /** Gives the turn before this one. */
    private synchronized CompletableFuture<Void> takeTurn(CompletableFuture<Void> turn) {
        CompletableFuture<Void> before = lastTurn;
        lastTurn = turn;
        return before;
    }

    /** After a refusal the next request asks again, since rights can change. */
    private synchronized CompletableFuture<?> subscribe(MqttTopic replyTopic) {
        if (subscribed == null || subscribed.isCompletedExceptionally()) {
            subscriptions.keepForReplies(replyTopic.filter());
            subscribed = connection
                    .mqtt()
                    .subscribeWith()
                    .topicFilter(replyTopic.filter())
                    .qos(MqttQos.AT_LEAST_ONCE)
                    .send()
                    .exceptionally(failure -> {
                        throw Failures.explain("cannot subscribe to the reply topic " + replyTopic, failure);
                    });
        }
        return subscribed;
    }

    /** It expires with the wait, so that a responder that comes back later is not given work that nobody waits for. */
    private static Message address(Message request, MqttTopic replyTopic, ByteBuffer id, long timeoutMillis) {
        Mqtt5Publish packet = request.packet();
        return new Message(
                packet.extend()
                        .qos(packet.getQos() == MqttQos.AT_MOST_ONCE ? MqttQos.AT_LEAST_ONCE : packet.getQos())
                        .messageExpiryInterval(packet.getMessageExpiryInterval().orElse((timeoutMillis + 999) / 1000))
                        .responseTopic(replyTopic)
                        .correlationData(id.array())
                        .build(),
                null);
    }

    private static Message outcome(String what, Message reply, @Nullable Throwable failure, long timeoutMillis) {
        if (failure instanceof TimeoutException) {
            throw new ClientException(Reason.TIMED_OUT, what + ": no reply within " + timeoutMillis + " ms", null);
        }
        if (failure != null) {
            throw Failures.explain(what, failure);
        }
        Resumption.property(reply.packet().getUserProperties(), Responder.ERROR).ifPresent(error -> {
            throw new ClientException(Reason.REFUSED, what + ": " + error, null);
        });
        return reply;
    }

    /** Random, so that nobody who has not seen the request can answer it. */
    private static ByteBuffer newId() {
        UUID id = UUID.randomUUID();
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits())
                .flip();
    }
}
