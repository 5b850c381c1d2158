package io.skipcast.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import com.hivemq.client.mqtt.mqtt5.Mqtt5RxClient;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperty;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5SubAckException;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscribe;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscription;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAck;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAckReasonCode;
import io.skipcast.client.ClientException.Reason;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one subscription with a cursor going. The broker forgets it with the connection, so each new connection subscribes
 * again, from the last message that was received: the inbox still has those that are not handled yet.
 *
 * <p>Only the cursors that follow the SUBACK count. A message without a cursor is of an ordinary subscription that this one
 * replaces. If that was the application's, the message is still owed to the handler. After a lost session it is the library's, which
 * subscribes to the filter by itself, and the replay brings the same records.
 *
 * <p>A route at QoS 0 has no acknowledgements to hold the broker back. So when the handler is a buffer behind, this unsubscribes,
 * and subscribes again from its cursor once half of that is handled.
 */
final class Resumption {
    static final String CURSORS_TOPIC = "$skipcast/cursor";

    private static final long RETRY_MILLIS = 1_000;

    /** Completes at the first SUBACK. A refusal there is the caller's to deal with. */
    final CompletableFuture<Qos> opened = new CompletableFuture<>();

    final HandledCursor handled;

    private final Mqtt5RxClient mqtt;
    private final String filter;
    /** With the options other than {@code from}. */
    private final MqttTopicFilter spelled;

    private final Events events;
    private final long limitBytes;
    private long waitingBytes;
    private boolean paused;
    private String from;
    private @Nullable String gap;
    private boolean asking;
    private boolean active;
    private boolean sessionLost;
    private boolean closed;

    /** Neither method may wait. */
    interface Events {
        /** Runs {@code told} once the application has heard of it. */
        void gap(String reason, Runnable told);

        void lost(ClientException cause);
    }

    Resumption(
            Mqtt5RxClient mqtt,
            String filter,
            MqttTopicFilter spelled,
            String from,
            HandledCursor handled,
            long limitBytes,
            Events events) {
        this.limitBytes = limitBytes;
        this.mqtt = mqtt;
        this.filter = filter;
        this.spelled = spelled;
        this.from = from;
        this.handled = handled;
        this.events = events;
    }

    static Optional<String> property(Mqtt5UserProperties properties, String name) {
        return properties.asList().stream()
                .filter(pair -> pair.getName().toString().equals(name))
                .findFirst()
                .map(pair -> pair.getValue().toString());
    }

    /** Call it for the first time, and for each new connection. The library sends a request again that had no answer. */
    synchronized void subscribe() {
        active = false;
        if (!asking && !paused) {
            ask();
        }
    }

    /**
     * The broker ended the connection for a gap. It does not say in which subscription, and may accept the cursor again, as
     * after a log that was cut back has grown. So this one goes on from its cursor if it can, and tells of the gap either way.
     */
    synchronized void mayHaveGap(String reason) {
        if (opened.isDone()) {
            gap = reason;
        }
    }

    /**
     * Takes the cursor of a message or a report. Null if that is no part of this subscription, else what to run once it is handled.
     *
     * @param bytes what it takes of the buffer until then
     */
    synchronized @Nullable Runnable received(Mqtt5UserProperties properties, long bytes) {
        String cursor = active ? property(properties, "cursor").orElse(null) : null;
        if (cursor == null) {
            return null;
        }
        from = cursor;
        waitingBytes += bytes;
        if (waitingBytes >= limitBytes) {
            active = false;
            paused = true;
            mqtt.toAsync().unsubscribeWith().topicFilter(spelled).send();
        }
        Runnable step = handled.add(cursor);
        return () -> {
            step.run();
            release(bytes);
        };
    }

    synchronized void sessionLost() {
        sessionLost = true;
    }

    /** Whether a message that matches the filter was kept for an earlier, ordinary subscription of the application. */
    synchronized boolean isLeftOver(Mqtt5UserProperties properties) {
        return !sessionLost && property(properties, "cursor").isEmpty();
    }

    synchronized void close() {
        closed = true;
        active = false;
        handled.close();
    }

    private synchronized void release(long bytes) {
        waitingBytes -= bytes;
        if (paused && waitingBytes <= limitBytes / 2) {
            paused = false;
            ask();
        }
    }

    @SuppressWarnings("CheckReturnValue") // A request is never cancelled.
    private synchronized void ask() {
        if (closed) {
            return;
        }
        asking = true;
        Mqtt5Subscribe request = Mqtt5Subscribe.builder()
                .addSubscription(Mqtt5Subscription.builder()
                        .topicFilter(spelled)
                        .qos(MqttQos.AT_LEAST_ONCE)
                        .build())
                .addSubscription(Mqtt5Subscription.builder()
                        .topicFilter(CURSORS_TOPIC)
                        .qos(MqttQos.AT_LEAST_ONCE)
                        .build())
                .userProperties(Mqtt5UserProperties.of(Mqtt5UserProperty.of("from", from)))
                .build();
        // Unlike a future's, these callbacks are in place before the request goes, so they run before the first
        // message.
        mqtt.subscribe(request).subscribe(this::answered, failure -> {
            if (failure instanceof Mqtt5SubAckException refusal) {
                answered(refusal.getMqttMessage());
            } else {
                // It may come at once, while this lock is held.
                Threads.CALLBACKS.execute(() -> fail(Failures.explain("cannot subscribe to " + filter, failure)));
            }
        });
    }

    private void answered(Mqtt5SubAck answer) {
        Mqtt5SubAckReasonCode code = answer.getReasonCodes().get(0);
        String reason = answer.getReasonString().map(Object::toString).orElse("");
        if (!code.isError()) {
            start(answer);
        } else if (Failures.gap(reason).map(this::skipGap).orElse(false)) {
            ask();
        } else if (opened.isDone()
                && (code == Mqtt5SubAckReasonCode.UNSPECIFIED_ERROR || code == Mqtt5SubAckReasonCode.QUOTA_EXCEEDED)) {
            long delay = RETRY_MILLIS + ThreadLocalRandom.current().nextLong(2 * RETRY_MILLIS);
            CompletableFuture.delayedExecutor(delay, MILLISECONDS, Threads.CALLBACKS)
                    .execute(this::ask);
        } else {
            fail(Failures.explain("cannot subscribe to " + filter, new Mqtt5SubAckException(answer, reason)));
        }
    }

    /** False if it started from a time, which is the application's mistake and no gap in what it has had. */
    private synchronized boolean skipGap(String reason) {
        if (from.equals(From.NOW) || Character.isDigit(from.charAt(0))) {
            return false;
        }
        gap = reason;
        from = From.NOW;
        return true;
    }

    /** A gap is told once the subscription is active, so that what the application then fetches misses nothing. */
    private void start(Mqtt5SubAck answer) {
        Runnable first;
        String skipped;
        synchronized (this) {
            asking = false;
            active = !closed;
            first = received(answer.getUserProperties(), 0);
            skipped = gap;
            gap = null;
        }
        if (first == null) {
            fail(new ClientException(
                    Reason.REFUSED, "cannot subscribe to " + filter + ": the broker gave no cursor", null));
            return;
        }
        if (skipped == null) {
            first.run();
        } else {
            events.gap(skipped, first);
        }
        opened.complete(Qos.AT_LEAST_ONCE);
    }

    private void fail(ClientException cause) {
        boolean wasOpen;
        synchronized (this) {
            wasOpen = !closed;
        }
        if (!opened.completeExceptionally(cause) && wasOpen && cause.reason() != Reason.CLOSED) {
            events.lost(cause);
        }
    }
}
