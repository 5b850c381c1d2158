package io.skipcast.client;

import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAck;
import io.skipcast.client.ClientException.Reason;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A client's filters with their handlers, and the requests that keep the broker's list the same. */
final class Subscriptions {
    private static final Logger LOG = LoggerFactory.getLogger(Subscriptions.class);

    private static final int REMEMBERED_FILTERS = 1024;

    private final Mqtt5AsyncClient mqtt;
    private final Consumer<Consumer<ClientListener>> tell;
    private final Executor handlers;
    private final long bufferBytes;
    private final Map<String, Entry> byFilter = new ConcurrentHashMap<>();
    /** The entries that a message's topic does not name. */
    private final List<Entry> patterns = new CopyOnWriteArrayList<>();

    private final Set<Entry> withOptions = new HashSet<>();
    private final Set<CompletableFuture<?>> unanswered = ConcurrentHashMap.newKeySet();
    /** Closed shared subscriptions, whose handlers still get the jobs that were sent to this client. */
    private final Set<Entry> leaving = ConcurrentHashMap.newKeySet();
    /** The subscriptions with cursors. None overlaps another subscription, so a message's topic tells which it is for. */
    private final Map<Entry, Resumption> resumptions = new ConcurrentHashMap<>();

    /** The latest last. */
    private final Set<MqttTopicFilter> dropped = new LinkedHashSet<>();

    private final AtomicLong changes = new AtomicLong();
    private volatile boolean abandoned;
    private @Nullable MqttTopicFilter replies;

    /** One subscription. Two are never equal, so closing an old one twice leaves its successor alone. */
    static final class Entry {
        private final MqttTopicFilter filter;
        /** The filter as the broker is given it, with its options. */
        private final MqttTopicFilter spelled;

        private final Qos qos;
        private final Consumer<Message> handler;

        /** Null for an ordinary subscription. */
        private final @Nullable From from;

        Entry(String filter, Qos qos, Consumer<Message> handler) {
            this(filter, new SubscribeOptions().qos(qos), handler);
        }

        Entry(String filter, SubscribeOptions options, Consumer<Message> handler) {
            this.filter = MqttTopicFilter.of(filter);
            this.handler = Objects.requireNonNull(handler, "handler");
            if (filter.startsWith("$with/")) {
                throw new IllegalArgumentException("give a filter's options as SubscribeOptions, not in " + filter);
            }

            spelled = MqttTopicFilter.of(options.spell(filter));
            qos = options.qos;
            from = options.from;
            if (hasOptions() && this.filter.isShared()) {
                throw new IllegalArgumentException("a shared subscription cannot have from, where or maxRate");
            }
        }

        /** Handlers are found by topic, so such a one would also get what was sent for a filter that overlaps its own. */
        boolean hasOptions() {
            return from != null || !spelled.equals(filter);
        }

        String filter() {
            return filter.toString();
        }

        boolean isPattern() {
            return filter.containsWildcards() || filter.isShared();
        }

        Consumer<Message> handler() {
            return handler;
        }
    }

    /** A message of a subscription with a cursor, and what to run once it is handled. Null if it is to be passed over. */
    record Claim(Entry entry, @Nullable Runnable handled) {}

    Subscriptions(Mqtt5AsyncClient mqtt, Consumer<Consumer<ClientListener>> tell, Executor handlers, long bufferBytes) {
        this.bufferBytes = bufferBytes;
        this.handlers = handlers;
        this.mqtt = mqtt;
        this.tell = tell;
    }

    /** From now on the handler gets what matches. It reads the entry's cursor store, which may block, before it takes the lock. */
    void add(Entry entry) {
        From from = entry.from;
        add(
                entry,
                from == null
                        ? null
                        : new Resumption(
                                mqtt.toRx(),
                                entry.filter(),
                                entry.spelled,
                                from.resolve(),
                                new HandledCursor(from.store(), handlers),
                                bufferBytes,
                                new Outcomes(entry)));
    }

    private synchronized void add(Entry entry, @Nullable Resumption resumption) {
        for (Entry other : entry.hasOptions() ? byFilter.values() : withOptions) {
            if (!other.filter.equals(entry.filter) && overlap(other.filter, entry.filter)) {
                throw new IllegalStateException(
                        entry.filter() + " overlaps " + other.filter() + ", and one of them has options");
            }
        }
        if (byFilter.putIfAbsent(entry.filter(), entry) != null) {
            throw new IllegalStateException("this client already subscribes to " + entry.filter());
        }
        if (entry.hasOptions()) {
            withOptions.add(entry);
        }
        if (resumption != null) {
            resumptions.put(entry, resumption);
        }
        forgetLeaving(entry.filter);
        if (entry.isPattern()) {
            patterns.add(entry);
        }
        changes.incrementAndGet();
    }

    /** Asks the broker for an entry that was added, and gives the QoS that it granted. */
    CompletableFuture<Qos> subscribe(Entry entry) {
        Resumption resumption = resumptions.get(entry);
        if (resumption != null) {
            resumption.subscribe();
            return track(resumption.opened).whenComplete((granted, failure) -> {
                if (failure != null) {
                    remove(entry);
                }
            });
        }
        return request(entry, Mqtt5RetainHandling.SEND)
                .thenApply(subAck -> Qos.values()[subAck.getReasonCodes().get(0).getCode()]);
    }

    /** Synchronized, so that a new SUBSCRIBE to the filter cannot overtake the UNSUBSCRIBE. */
    synchronized CompletableFuture<?> unsubscribe(Entry entry) {
        if (!byFilter.remove(entry.filter(), entry)) {
            return CompletableFuture.completedFuture(null);
        }
        endOptions(entry);
        if (entry.filter.isShared()) {
            // No other member will get the jobs that are already on their way here, so the handler stays for those.
            leaving.add(entry);
        } else {
            patterns.remove(entry);
        }
        return drop(entry.filter, entry.spelled);
    }

    /** Also for a filter that only an earlier run of the session knows. */
    synchronized CompletableFuture<?> unsubscribe(String filter) {
        Entry entry = byFilter.get(filter);
        return entry == null ? drop(MqttTopicFilter.of(filter), MqttTopicFilter.of(filter)) : unsubscribe(entry);
    }

    /** The broker has one subscription for the client's requests and for an application that reads this topic too, so it stays. */
    synchronized void keepForReplies(MqttTopicFilter filter) {
        replies = filter;
    }

    /** Stops the flow of new jobs. The handlers stay for those that were sent. */
    synchronized CompletableFuture<?> leaveGroups() {
        return CompletableFuture.allOf(byFilter.values().stream()
                .filter(entry -> entry.filter.isShared())
                .map(this::unsubscribe)
                .toArray(CompletableFuture<?>[]::new));
    }

    /** The library forgets a subscription only under the spelling with which it was made. */
    private CompletableFuture<?> drop(MqttTopicFilter filter, MqttTopicFilter spelled) {
        dropped.remove(filter);
        dropped.add(filter);
        if (dropped.size() > REMEMBERED_FILTERS) {
            MqttTopicFilter oldest = dropped.iterator().next();
            dropped.remove(oldest);
            forgetLeaving(oldest);
        }
        changes.incrementAndGet();
        return abandoned || spelled.equals(replies)
                ? CompletableFuture.completedFuture(null)
                : track(mqtt.unsubscribeWith().topicFilter(spelled).send());
    }

    private void forgetLeaving(MqttTopicFilter filter) {
        patterns.removeIf(entry -> entry.filter.equals(filter) && leaving.remove(entry));
    }

    /**
     * Tells the application of a lost session once all is active again. The library has subscribed anew, but keeps the
     * answers to itself, so this asks once more, without the retained messages.
     */
    synchronized void renew() {
        CompletableFuture<?>[] answers = byFilter.values().stream()
                .filter(entry -> entry.from == null)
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

    /** Call for each connection after the first, before its first message. */
    void resume(boolean sessionPresent) {
        if (!sessionPresent) {
            resumptions.values().forEach(Resumption::sessionLost);
        }
        resumptions.values().forEach(Resumption::subscribe);
    }

    void mayHaveGap(String reason) {
        resumptions.values().forEach(resumption -> resumption.mayHaveGap(reason));
    }

    /** For the network's thread, in the order of the messages. Null if the message is for ordinary subscriptions. */
    @Nullable
    Claim claim(Mqtt5Publish packet) {
        for (Map.Entry<Entry, Resumption> each : resumptions.entrySet()) {
            if (matches(each.getKey().filter, packet) && !each.getValue().isLeftOver(packet.getUserProperties())) {
                return new Claim(
                        each.getKey(),
                        each.getValue().received(packet.getUserProperties(), Inbox.bufferedBytes(packet)));
            }
        }
        return null;
    }

    /** The same, for a report that a quiet subscription's cursor has moved. */
    void cursorMoved(Mqtt5Publish report) {
        Resumption.property(report.getUserProperties(), "filter")
                .map(byFilter::get)
                .map(resumptions::get)
                .map(resumption -> resumption.received(report.getUserProperties(), 0))
                .ifPresent(Runnable::run);
    }

    /** For the handlers' executor. */
    void saveCursors() {
        resumptions.values().forEach(resumption -> resumption.handled.save());
    }

    /** Fails the requests that have no answer yet. */
    void abandon() {
        abandoned = true;
        unanswered.forEach(request -> request.cancel(false));
    }

    /** Counts up whenever a subscription is added or a filter is dropped. */
    long changes() {
        return changes.get();
    }

    List<Entry> matching(Message message) {
        List<Entry> found = new ArrayList<>(1);
        Entry exact = byFilter.get(message.topic());
        if (exact != null && !exact.isPattern()) {
            found.add(exact);
        }
        for (Entry entry : patterns) {
            if (matches(entry.filter, message.packet())) {
                found.add(entry);
            }
        }
        return found;
    }

    boolean isOpen(Entry entry) {
        return byFilter.get(entry.filter()) == entry || leaving.contains(entry);
    }

    /** Whether the application has said that it no longer wants such messages. */
    synchronized boolean wasDropped(Message message) {
        return dropped.stream().anyMatch(filter -> matches(filter, message.packet()));
    }

    private synchronized void remove(Entry entry) {
        endOptions(entry);
        patterns.remove(entry);
        byFilter.remove(entry.filter(), entry);
    }

    private void endOptions(Entry entry) {
        withOptions.remove(entry);
        Resumption resumption = resumptions.remove(entry);
        if (resumption != null) {
            resumption.close();
        }
    }

    private CompletableFuture<Mqtt5SubAck> request(Entry entry, Mqtt5RetainHandling retained) {
        return track(mqtt.subscribeWith()
                        .topicFilter(entry.spelled)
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

    private static boolean matches(MqttTopicFilter filter, Mqtt5Publish packet) {
        // The library does not know that a leading wildcard skips the topics that start with $.
        return filter.matches(packet.getTopic())
                && (!packet.getTopic().toString().startsWith("$")
                        || filter.getLevels().get(0).startsWith("$"));
    }

    /** Whether some topic matches both. */
    static boolean overlap(MqttTopicFilter one, MqttTopicFilter other) {
        List<String> ours = one.getLevels();
        List<String> theirs = other.getLevels();
        if (ours.get(0).startsWith("$") != theirs.get(0).startsWith("$")) {
            return false;
        }
        for (int i = 0; i < Math.max(ours.size(), theirs.size()); i++) {
            String our = i < ours.size() ? ours.get(i) : null;
            String their = i < theirs.size() ? theirs.get(i) : null;
            if ("#".equals(our) || "#".equals(their)) {
                return true;
            }
            if (our == null || their == null || !(our.equals(their) || our.equals("+") || their.equals("+"))) {
                return false;
            }
        }
        return true;
    }

    /** Tells the application what becomes of a subscription with a cursor. */
    private final class Outcomes implements Resumption.Events {
        private final Entry entry;

        Outcomes(Entry entry) {
            this.entry = entry;
        }

        @Override
        public void gap(String reason, Runnable told) {
            LOG.warn("The subscription to {} goes on after a gap: {}", entry.filter(), reason);
            tell.accept(listener -> {
                try {
                    listener.onGap(entry.filter(), reason);
                } finally {
                    told.run();
                }
            });
        }

        @Override
        public void lost(ClientException cause) {
            LOG.warn("A subscription is lost: {}", cause.getMessage());
            unsubscribe(entry);
            tell.accept(listener -> listener.onSubscriptionLost(entry.filter(), cause));
        }
    }
}
