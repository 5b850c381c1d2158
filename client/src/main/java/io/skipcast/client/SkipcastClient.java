package io.skipcast.client;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A connection to a Skipcast cluster that follows placement, and reconnects by itself until it is closed. It is safe to
 * use from any thread.
 *
 * <pre>{@code
 * try (SkipcastClient client = SkipcastClient.builder("a.example.com", "b.example.com")
 *         .subscribe("scores/42", Qos.AT_LEAST_ONCE, message -> show(message.text()))
 *         .connect()) {
 *     client.publish("cheers/42", bytes, Qos.AT_LEAST_ONCE);
 * }
 * }</pre>
 *
 * <p>Methods that wait do so for at most the builder's {@link ClientBuilder#timeout timeout}, and throw {@link
 * ClientException}. Stages fail with the same, have no time limit, and complete on the builder's {@link
 * ClientBuilder#executor executor}. Applications do not implement this interface, so it may gain methods.
 */
public interface SkipcastClient extends AutoCloseable {
    /**
     * Starts to configure a client.
     *
     * @param bootstrap some brokers of the cluster, each as {@code host}, {@code host:port} or {@code [IPv6]:port}, as
     *     an {@code mqtt}, {@code mqtts}, {@code ws} or {@code wss} URL, or several with commas between them. The port is 1883
     *     if left out, or 8883 with TLS. WebSocket's are 80 and 443, and its path is {@code /mqtt}.
     */
    static ClientBuilder builder(String... bootstrap) {
        return new ClientBuilder(bootstrap);
    }

    /** Publishes, and waits until the cluster has acknowledged the message. At QoS 0 it waits until it is written. */
    void publish(Message message);

    /** Publishes a message without properties, as {@link #publish(Message)} does. */
    default void publish(String topic, byte[] payload, Qos qos) {
        publish(Message.builder(topic).payload(payload).qos(qos).build());
    }

    /**
     * Puts a message in the publish buffer, where it stays, through reconnections and moves, until it is acknowledged.
     * Messages of one QoS arrive in the order of the calls.
     *
     * <p>While the buffer is full the call waits for room. A caller that must not wait asks {@link #isWritable} first.
     */
    CompletionStage<Void> publishAsync(Message message);

    /** True while at least half of the publish buffer is free. */
    boolean isWritable();

    /** Completes once {@link #isWritable}, or when the client closes. */
    CompletionStage<Void> whenWritable();

    /**
     * Subscribes, and waits until the subscription is active on the whole cluster. The handler first gets the matching
     * retained messages.
     *
     * <p>A client's handlers run one at a time, in the order of its messages, and may call the client. A message is
     * acknowledged when they have returned, so a slow handler holds the broker back. One that throws is called again
     * after a pause, and later messages wait: see {@link ClientListener#onHandlerFailed}, {@link Message#giveUp} and {@link
     * Message#acknowledgeLater}.
     *
     * @throws IllegalArgumentException if the filter is not valid
     * @throws IllegalStateException if this client has a subscription with the same filter
     */
    Subscription subscribe(String filter, Qos qos, Consumer<Message> handler);

    /** As {@link #subscribe}, without waiting. */
    CompletionStage<Subscription> subscribeAsync(String filter, Qos qos, Consumer<Message> handler);

    /**
     * The same with options: a replay of a Kafka route, a condition, or a limit on the rate.
     *
     * @throws IllegalStateException if it has such an option, and the filter overlaps another of this client's
     */
    Subscription subscribe(String filter, SubscribeOptions options, Consumer<Message> handler);

    /** As {@link #subscribe(String, SubscribeOptions, Consumer)}, without waiting. */
    CompletionStage<Subscription> subscribeAsync(String filter, SubscribeOptions options, Consumer<Message> handler);

    /**
     * Drops a filter from the session, also one that only an earlier run subscribed to, and waits for the broker. Messages
     * that were kept for it are given up.
     */
    void unsubscribe(String filter);

    /**
     * Publishes a request, at QoS 1 or more, and waits for the first reply. The client sets the response topic and the
     * correlation data, and an expiry as long as the timeout unless the request has one. Both ways survive moves and broken
     * connections, after which a responder may see the request twice.
     *
     * @throws ClientException with {@code TIMED_OUT} if no reply comes, as when nobody responds, and with {@code REFUSED} if the
     *     responder failed
     */
    Message request(Message request, Duration timeout);

    /** As {@link #request}, without waiting for the reply. */
    CompletionStage<Message> requestAsync(Message request, Duration timeout);

    /**
     * Subscribes at QoS 1, and answers each request with the reply that the handler has filled in. If the handler throws, the
     * request fails at once, and is not tried again. To answer later, subscribe and publish {@link Message#reply}.
     */
    Subscription respond(String filter, BiConsumer<Message, Message.Builder> handler);

    /**
     * Asks the supplier for a token now, and waits until the broker has accepted it. That is for a change of rights, or for a
     * token that is no JWT. A JWT is renewed without this.
     *
     * @throws IllegalStateException if the client has no credentials
     */
    void renewToken();

    String clientId();

    /** The {@code host:port} or WebSocket URL of the broker that it is connected to, or empty between connections. */
    Optional<String> broker();

    /** Whether the first connection found the durable session of an earlier run. */
    boolean resumedSession();

    /** How many messages no handler finished: at QoS 0 with the receive buffer full, as a session ended, for want of a way to reply, or as a reply that nothing waited for. */
    long dropped();

    /** Completes once the client is closed, or fails if it closed itself because another took its client id. */
    CompletionStage<Void> whenClosed();

    /** As {@link #close}, without waiting. */
    CompletionStage<Void> closeAsync();

    /**
     * Lets the handlers finish the messages that have arrived, finishes the publishes in the buffer, and disconnects. Each
     * of the first two steps has the timeout. That ends the session unless it is {@linkplain ClientBuilder#sessionExpiry
     * durable}. Called from a handler or the listener, it only starts all this, and a durable client then handles no more.
     */
    @Override
    void close();

    /**
     * As {@link #close}, and ends a durable session too, with its subscriptions and its waiting messages.
     *
     * @throws ClientException if the client is not connected
     */
    void endSession();
}
