package io.skipcast.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.reactivex.disposables.Disposable;
import io.skipcast.client.ClientException.Reason;
import io.skipcast.client.Subscriptions.Entry;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts the parts together. Inside, futures complete on network threads. Blocking calls wait on those, so they need no
 * thread of the application's executor; the stages that it gets are completed on its executor.
 */
final class Client implements SkipcastClient {
    private static final Logger LOG = LoggerFactory.getLogger(SkipcastClient.class);

    private final Options options;
    private final ClientListener listener;
    private final SerialExecutor handlers;
    /** Apart from the handlers, which may wait for a stage. */
    private final SerialExecutor completions;

    private final Connection connection;
    private final Subscriptions subscriptions;
    private final Inbox inbox;
    private final Outbox outbox;
    private final Requests requests;
    private final AtomicBoolean closing = new AtomicBoolean();

    Client(Options options, Executor executor, ClientListener listener, long publishBytes, long receiveBytes) {
        this.options = options;
        this.listener = listener;
        handlers = new SerialExecutor(executor);
        completions = new SerialExecutor(executor);
        connection = new Connection(options, this::tell, new ConnectionEvents());
        subscriptions = new Subscriptions(connection.mqtt(), this::tell, handlers, receiveBytes);
        outbox = new Outbox(connection, publishBytes, Duration.ofMillis(options.timeoutMillis()));
        requests = new Requests(connection, subscriptions, outbox, publishBytes);
        inbox = new Inbox(handlers, subscriptions, requests::isOnReplyTopic, listener, receiveBytes);
    }

    SkipcastClient connect(List<Entry> entries) {
        CompletableFuture<SkipcastClient> opened = open(entries);
        try {
            // The attempt has a time limit of its own, with a better message.
            return await("cannot connect", opened, Long.MAX_VALUE);
        } catch (ClientException e) {
            connection.end();
            throw e;
        }
    }

    CompletionStage<SkipcastClient> connectAsync(List<Entry> entries) {
        return expose("cannot connect", open(entries));
    }

    @Override
    public void publish(Message message) {
        await("cannot publish to " + message.topic(), outbox.publish(message), options.timeoutMillis());
    }

    @Override
    public CompletionStage<Void> publishAsync(Message message) {
        return expose(
                "cannot publish to " + message.topic(), outbox.publish(message).thenRun(() -> {}));
    }

    @Override
    public boolean isWritable() {
        return outbox.writable().isDone();
    }

    @Override
    public CompletionStage<Void> whenWritable() {
        return expose("cannot publish", outbox.writable());
    }

    @Override
    public Subscription subscribe(String filter, Qos qos, Consumer<Message> handler) {
        return subscribeAndWait(new Entry(filter, qos, handler));
    }

    @Override
    public Subscription subscribe(String filter, SubscribeOptions with, Consumer<Message> handler) {
        return subscribeAndWait(new Entry(filter, with, handler));
    }

    @Override
    public CompletionStage<Subscription> subscribeAsync(
            String filter, SubscribeOptions with, Consumer<Message> handler) {
        return expose("cannot subscribe to " + filter, subscribe(new Entry(filter, with, handler)));
    }

    private Subscription subscribeAndWait(Entry entry) {
        try {
            return await("cannot subscribe to " + entry.filter(), subscribe(entry), options.timeoutMillis());
        } catch (ClientException e) {
            // The caller gets no subscription to close, so a late SUBACK must not start one.
            subscriptions.unsubscribe(entry);
            throw e;
        }
    }

    @Override
    public CompletionStage<Subscription> subscribeAsync(String filter, Qos qos, Consumer<Message> handler) {
        return expose("cannot subscribe to " + filter, subscribe(new Entry(filter, qos, handler)));
    }

    @Override
    public Message request(Message request, Duration timeout) {
        // The request has a time limit of its own.
        return await(
                "cannot ask " + request.topic(),
                requests.send(request, Require.millis("a timeout", timeout)),
                Long.MAX_VALUE);
    }

    @Override
    public CompletionStage<Message> requestAsync(Message request, Duration timeout) {
        return expose("cannot ask " + request.topic(), requests.send(request, Require.millis("a timeout", timeout)));
    }

    @Override
    public Subscription respond(String filter, BiConsumer<Message, Message.Builder> handler) {
        return subscribe(
                filter,
                Qos.AT_LEAST_ONCE,
                new Responder(outbox, Objects.requireNonNull(handler, "handler"), inbox::countDropped));
    }

    @Override
    public void renewToken() {
        await("cannot renew the token", connection.renewToken(), options.timeoutMillis());
    }

    @Override
    public String clientId() {
        return options.session().clientId();
    }

    @Override
    public Optional<String> broker() {
        return connection.broker();
    }

    @Override
    public boolean resumedSession() {
        return connection.resumed();
    }

    @Override
    public long dropped() {
        return inbox.dropped();
    }

    @Override
    public CompletionStage<Void> whenClosed() {
        return expose("closed", connection.ended());
    }

    @Override
    public CompletionStage<Void> closeAsync() {
        return expose("cannot close", shutDown(false));
    }

    @Override
    public void close() {
        awaitClosed(shutDown(false));
    }

    @Override
    public void endSession() {
        if (broker().isEmpty()) {
            throw new ClientException(Reason.UNAVAILABLE, "cannot end the session: the client is not connected", null);
        }
        awaitClosed(shutDown(true));
    }

    @Override
    public void unsubscribe(String filter) {
        CompletableFuture<?> answer = subscriptions.unsubscribe(filter);
        inbox.wake();
        await("cannot unsubscribe from " + filter, answer, options.timeoutMillis());
    }

    private void awaitClosed(CompletableFuture<Void> closed) {
        if (!handlers.isCurrent()) {
            try {
                await("cannot close", closed, 3 * options.timeoutMillis());
            } catch (ClientException e) {
                LOG.warn("Leaving {} to close by itself: {}", clientId(), e.getMessage());
            }
        }
    }

    @Override
    public String toString() {
        return "SkipcastClient[" + clientId() + "]";
    }

    private CompletableFuture<SkipcastClient> open(List<Entry> entries) {
        // A resumed session delivers straight after CONNACK, so the handlers come first.
        entries.forEach(subscriptions::add);
        Disposable messages = connection
                .mqtt()
                .toRx()
                .publishes(MqttGlobalPublishFilter.ALL, true)
                .subscribe(this::receive, sessionEnd -> LOG.debug("The session of {} has ended", clientId()));
        connection.ended().whenComplete((none, failure) -> {
            closing.set(true);
            inbox.stop();
            outbox.abandon();
            requests.abandon();
            subscriptions.abandon();
            messages.dispose();
        });
        return connection
                .open()
                .thenCompose(none -> CompletableFuture.allOf(
                        entries.stream().map(this::activate).toArray(CompletableFuture<?>[]::new)))
                .orTimeout(options.timeoutMillis(), MILLISECONDS)
                .handle((none, failure) -> {
                    if (failure == null) {
                        return this;
                    }
                    ClientException cause = Failures.unwrap(failure) instanceof TimeoutException
                            ? connectTimeout()
                            : Failures.explain("cannot connect", failure);
                    inbox.stop();
                    shutDown(false);
                    throw cause;
                });
    }

    private void receive(Mqtt5Publish packet) {
        if (!requests.receive(packet)) {
            inbox.receive(packet);
        }
    }

    private ClientException connectTimeout() {
        ClientException last = connection.lastFailure();
        String why = last == null ? "no answer from " + options.rules().bootstrap() : last.getMessage();
        return new ClientException(
                Reason.UNAVAILABLE, why + " (gave up after " + options.timeoutMillis() + " ms)", last);
    }

    private CompletableFuture<Subscription> subscribe(Entry entry) {
        subscriptions.add(entry);
        inbox.wake();
        return activate(entry);
    }

    private CompletableFuture<Subscription> activate(Entry entry) {
        return subscriptions.subscribe(entry).handle((granted, failure) -> {
            if (failure != null) {
                throw Failures.explain("cannot subscribe to " + entry.filter(), failure);
            }
            return new Active(entry, granted);
        });
    }

    private CompletableFuture<Void> shutDown(boolean endSession) {
        if (endSession) {
            connection.endSessionAtClose();
        }
        if (closing.compareAndSet(false, true)) {
            // A handler that closes a durable client means to see no more, and the session keeps the rest.
            CompletableFuture<Void> handled =
                    handlers.isCurrent() && connection.keepsSession() ? inbox.stop() : finishReceived();
            // In this order, since the last handler may still publish.
            handled.completeOnTimeout(null, options.timeoutMillis(), MILLISECONDS)
                    .thenCompose(none -> {
                        inbox.stop();
                        return outbox.close().completeOnTimeout(null, options.timeoutMillis(), MILLISECONDS);
                    })
                    .thenRun(() -> {
                        if (!connection.keepsSession()) {
                            inbox.countUnfinished();
                        }
                        connection.end();
                    });
        }
        return connection.ended().exceptionally(failure -> null);
    }

    private CompletableFuture<Void> finishReceived() {
        boolean leaves = !connection.keepsSession() && broker().isPresent();
        CompletableFuture<?> left = leaves ? subscriptions.leaveGroups() : CompletableFuture.completedFuture(null);
        return left.handle((answer, failure) -> true).thenCompose(ignored -> inbox.finish());
    }

    private void tell(Consumer<ClientListener> event) {
        handlers.execute(() -> {
            if (!closing.get()) {
                event.accept(listener);
            }
        });
    }

    private <T> CompletionStage<T> expose(String what, CompletableFuture<T> inner) {
        CompletableFuture<T> stage = new CompletableFuture<>();
        inner.whenComplete((value, failure) -> completions.execute(() -> {
            if (failure == null) {
                stage.complete(value);
            } else {
                stage.completeExceptionally(Failures.explain(what, failure));
            }
        }));
        return stage;
    }

    private static <T> T await(String what, CompletableFuture<T> inner, long timeoutMillis) {
        try {
            return inner.get(timeoutMillis, MILLISECONDS);
        } catch (ExecutionException e) {
            ClientException cause = Failures.explain(what, Objects.requireNonNullElse(e.getCause(), e));
            // A new one, for the sake of the caller's stack trace.
            throw new ClientException(cause.reason(), String.valueOf(cause.getMessage()), cause.getCause());
        } catch (CancellationException e) {
            throw Failures.closed(what);
        } catch (TimeoutException e) {
            throw new ClientException(Reason.TIMED_OUT, what + ": no answer within " + timeoutMillis + " ms", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ClientException(Reason.TIMED_OUT, what + ": interrupted", e);
        }
    }

    private final class ConnectionEvents implements Connection.Events {
        @Override
        public void opened(@Nullable Credentials shown) {
            requests.receiveOn(options.replyTopic(shown));
        }

        @Override
        public void reconnected(boolean sessionPresent) {
            subscriptions.resume(sessionPresent);
            if (!sessionPresent) {
                subscriptions.renew();
            }
        }

        @Override
        public void gap(String reason) {
            subscriptions.mayHaveGap(reason);
        }
    }

    private final class Active implements Subscription {
        private final Entry entry;
        private final Qos granted;

        Active(Entry entry, Qos granted) {
            this.entry = entry;
            this.granted = granted;
        }

        @Override
        public String filter() {
            return entry.filter();
        }

        @Override
        public Qos qos() {
            return granted;
        }

        @Override
        public CompletionStage<Void> closeAsync() {
            return expose(
                    "cannot unsubscribe from " + filter(),
                    subscriptions.unsubscribe(entry).thenRun(() -> {}));
        }

        @Override
        public void close() {
            CompletableFuture<?> answer = subscriptions.unsubscribe(entry);
            if (broker().isPresent()) {
                await("cannot unsubscribe from " + filter(), answer, options.timeoutMillis());
            }
        }
    }
}
