package io.skipcast.client;

import com.hivemq.client.mqtt.datatypes.MqttTopic;
import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAck;
import io.skipcast.client.ClientException.Reason;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A client's filters with their handlers, and the requests that keep the broker's list the same. */
final class Subscriptions {
    private static final Logger LOG = LoggerFactory.getLogger(Subscriptions.class);

    private final Mqtt5AsyncClient mqtt;
    private final Consumer<Consumer<ClientListener>> tell;
    private final Map<String, Entry> byFilter = new ConcurrentHashMap<>();
    /** The entries that a message's topic does not name. */
    private final List<Entry> patterns = new CopyOnWriteArrayList<>();

    private final Set<CompletableFuture<?>> unanswered = ConcurrentHashMap.newKeySet();
    private volatile boolean abandoned;

    /** One subscription. Two are never equal, so closing an old one twice leaves its successor alone. */
    static final class Entry {
        private final MqttTopicFilter filter;
        private final Qos qos;
        private final Consumer<Message> handler;

        Entry(String filter, Qos qos, Consumer<Message> handler) {
            this.filter = MqttTopicFilter.of(filter);
            this.qos = Objects.requireNonNull(qos, "qos");
            this.handler = Objects.requireNonNull(handler, "handler");
        }

        String filter() {
            return filter.toString();
        }

        boolean isPattern() {
            return filter.containsWildcards() || filter.isShared();
        }

        private boolean matches(MqttTopic topic) {
            // The library does not know that a leading wildcard skips the topics that start with $.
            return filter.matches(topic)
                    && (!topic.toString().startsWith("$")
                            || filter.getLevels().get(0).startsWith("$"));
        }
    }

    Subscriptions(Mqtt5AsyncClient mqtt, Consumer<Consumer<ClientListener>> tell) {
        this.mqtt = mqtt;
        this.tell = tell;
    }

    /** From now on the handler gets what matches. */
    synchronized void add(Entry entry) {
        if (byFilter.putIfAbsent(entry.filter(), entry) != null) {
            throw new IllegalStateException("this client already subscribes to " + entry.filter());
        }
        if (entry.isPattern()) {
            patterns.add(entry);
        }
    }

    /** Asks the broker for an entry that was added, and gives the QoS that it granted. */
    CompletableFuture<Qos> subscribe(Entry entry) {
        return request(entry, Mqtt5RetainHandling.SEND)
                .thenApply(subAck -> Qos.values()[subAck.getReasonCodes().get(0).getCode()]);
    }

    /** Synchronized, so that a new SUBSCRIBE to the filter cannot overtake the UNSUBSCRIBE. */
    synchronized CompletableFuture<?> unsubscribe(Entry entry) {
        if (!remove(entry) || abandoned) {
            return CompletableFuture.completedFuture(null);
        }
        return track(mqtt.unsubscribeWith().topicFilter(entry.filter).send());
    }

    /**
     * Tells the application of a lost session once all is active again. The library has subscribed anew, but keeps the
     * answers to itself, so this asks once more, without the retained messages.
     */
    synchronized void renew() {
        CompletableFuture<?>[] answers = byFilter.values().stream()
                .map(entry -> request(entry, Mqtt5RetainHandling.DO_NOT_SEND).exceptionally(failure -> {
                    ClientException cause = Failures.explain("cannot subscribe to " + entry.filter(), failure);
                    if (cause.reason() != Reason.CLOSED) {
                        LOG.warn("A subscription is lost: {}", cause.getMessage());
                        tell.accept(listener -> listener.onSubscriptionLost(entry.filter(), cause));
                    }
                    return null;
                }))
                .toArray(CompletableFuture<?>[]::new);
        CompletableFuture.allOf(answers).thenRun(() -> tell.accept(ClientListener::onSessionLost));
    }

    /** Fails the requests that have no answer yet. */
    void abandon() {
        abandoned = true;
        unanswered.forEach(request -> request.cancel(false));
    }

    /** Runs the handlers that match. False if there is none. */
    boolean deliver(Message message) {
        Entry exact = byFilter.get(message.topic());
        boolean claimed = exact != null && !exact.isPattern();
        if (exact != null && claimed) {
            run(exact, message);
        }
        for (Entry entry : patterns) {
            if (entry.matches(message.packet().getTopic()) && byFilter.get(entry.filter()) == entry) {
                run(entry, message);
                claimed = true;
            }
        }
        return claimed;
    }

    private synchronized boolean remove(Entry entry) {
        patterns.remove(entry);
        return byFilter.remove(entry.filter(), entry);
    }

    private CompletableFuture<Mqtt5SubAck> request(Entry entry, Mqtt5RetainHandling retained) {
        return track(mqtt.subscribeWith()
                        .topicFilter(entry.filter)
                        .qos(entry.qos.mqtt())
                        .retainHandling(retained)
                        .send())
                .whenComplete((subAck, failure) -> {
                    if (failure != null) {
                        remove(entry);
                    }
                });
    }

    private <T> CompletableFuture<T> track(CompletableFuture<T> request) {
        unanswered.add(request);
        request.whenComplete((answer, failure) -> unanswered.remove(request));
        if (abandoned) {
            request.cancel(false);
        }
        return request;
    }

    private static void run(Entry entry, Message message) {
        try {
            entry.handler.accept(message);
        } catch (Throwable e) {
            // Left unacknowledged, the message would hold up all that follow it.
            LOG.error("The handler of {} failed; going on with the next message", entry.filter(), e);
        }
    }
}
