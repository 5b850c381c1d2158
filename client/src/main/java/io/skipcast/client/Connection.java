package io.skipcast.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hivemq.client.mqtt.lifecycle.MqttDisconnectSource;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.lifecycle.Mqtt5ClientConnectedContext;
import com.hivemq.client.mqtt.mqtt5.lifecycle.Mqtt5ClientDisconnectedContext;
import com.hivemq.client.mqtt.mqtt5.lifecycle.Mqtt5ClientReconnector;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import com.hivemq.client.mqtt.mqtt5.message.disconnect.Mqtt5Disconnect;
import io.skipcast.client.ClientException.Reason;
import io.skipcast.client.ReconnectPolicy.Attempt;
import io.skipcast.client.ReconnectPolicy.Wish;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one session connected, wherever the {@link ReconnectPolicy} says. One client of the library serves for all brokers, so
 * the state of unfinished QoS 1 and 2 exchanges goes along.
 */
final class Connection {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

    private final Options options;
    private final Consumer<Consumer<ClientListener>> tell;
    private final Events events;
    private final ReconnectPolicy reconnectPolicy;
    private final Mqtt5AsyncClient mqtt;
    private final CompletableFuture<Void> opened = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    private final @Nullable TokenRenewal renewal;

    /** Those of the latest attempt. */
    private volatile @Nullable Credentials shown;

    private volatile @Nullable Address broker;
    private volatile int maxPacketBytes;
    private volatile boolean resumed;
    private volatile boolean endsSession;
    private @Nullable Address lastBroker;
    private @Nullable ClientException lastFailure;
    private CompletableFuture<@Nullable Dial> nextDial = new CompletableFuture<>();
    private int refusals;
    private boolean ending;

    /** An attempt that is ready to be made. */
    private record Dial(
            Address address, Mqtt5Connect connect, @Nullable Credentials credentials) {}

    /** Called on the network's thread, so none may wait. */
    interface Events {
        /** For the first connection, before its first message. */
        void opened(@Nullable Credentials shown);

        /** For each connection after the first, before its first message. */
        void reconnected(boolean sessionPresent);

        /** The broker ended the connection because a subscription with a cursor met a gap. */
        void gap(String reason);
    }

    Connection(Options options, Consumer<Consumer<ClientListener>> tell, Events events) {
        this.options = options;
        this.tell = tell;
        this.events = events;
        reconnectPolicy = new ReconnectPolicy(options.rules(), new SplittableRandom());
        mqtt = Mqtt5Client.builder()
                .identifier(options.session().clientId())
                .transportConfig(options.transport(reconnectPolicy.current().address()))
                .executorConfig(Threads.NETWORK)
                .addConnectedListener(context -> connected(((Mqtt5ClientConnectedContext) context).getConnAck()))
                .addDisconnectedListener(context -> disconnected((Mqtt5ClientDisconnectedContext) context))
                .buildAsync();
        renewal = options.credentials() == null
                ? null
                : new TokenRenewal(mqtt, options.credentials(), options.timeoutMillis(), tell);
    }

    Mqtt5AsyncClient mqtt() {
        return mqtt;
    }

    /** Where it is connected now. */
    Optional<String> broker() {
        return Optional.ofNullable(broker).map(Address::toString);
    }

    CompletableFuture<Void> renewToken() {
        if (renewal == null) {
            throw new IllegalStateException("this client has no credentials to renew");
        }
        return renewal.renew();
    }

    int maxPacketBytes() {
        return maxPacketBytes;
    }

    void endSessionAtClose() {
        endsSession = true;
    }

    /** Whether the session outlives this client. */
    boolean keepsSession() {
        return options.session().durable() && !endsSession;
    }

    boolean resumed() {
        return resumed;
    }

    synchronized @Nullable ClientException lastFailure() {
        return lastFailure;
    }

    /** Completes once there will be no more connections, or fails with the reason for which it gave up. */
    CompletableFuture<Void> ended() {
        return ended;
    }

    /** Completes at the first connection. It keeps trying until {@link #end}, unless the brokers refuse. */
    synchronized CompletableFuture<Void> open() {
        nextDial.thenAccept(dial -> {
            if (dial == null) {
                finish(null);
            } else {
                shown = dial.credentials();
                mqtt.connect(dial.connect());
            }
        });
        prepare(reconnectPolicy.current());
        return opened;
    }

    /** Disconnects. An attempt under way may finish first, since only a connected client can end its session. */
    synchronized void end() {
        ending = true;
        if (broker != null) {
            sayGoodbye();
        } else if (reconnectPolicy.current().delayMillis() > 0 || lastBroker == null) {
            nextDial.complete(null);
        }
    }

    private synchronized void connected(Mqtt5ConnAck connAck) {
        Address address = reconnectPolicy.current().address();
        reconnectPolicy.connected(nowMillis());
        maxPacketBytes = connAck.getRestrictions().getMaximumPacketSize();
        broker = address;
        if (ending) {
            sayGoodbye();
            return;
        }
        if (renewal != null && shown != null) {
            renewal.connected(shown);
        }
        if (lastBroker == null || lastFailure != null) {
            tell.accept(listener -> listener.onConnected(address.toString()));
        } else if (!address.equals(lastBroker)) {
            tell.accept(listener -> listener.onMoved(address.toString()));
        }
        if (lastBroker == null) {
            resumed = connAck.isSessionPresent();
            events.opened(shown);
        } else {
            events.reconnected(connAck.isSessionPresent());
        }
        lastBroker = address;
        lastFailure = null;
        opened.complete(null);
    }

    private synchronized void disconnected(Mqtt5ClientDisconnectedContext context) {
        boolean wasConnected = broker != null;
        broker = null;
        if (renewal != null) {
            renewal.disconnected();
        }
        if (context.getSource() == MqttDisconnectSource.USER) {
            finish(null);
            return;
        }
        Address address = reconnectPolicy.current().address();
        Failures.gap(context.getCause()).ifPresent(events::gap);
        Optional<String> reference = Failures.reference(context.getCause());
        Attempt next = reference.map(this::redirect).orElseGet(() -> reconnectPolicy.failed(nowMillis()));
        // What is tried at once is part of a move, which the application is not troubled with.
        if (next.delayMillis() > 0) {
            String what = wasConnected ? "lost the connection to " : "cannot connect to ";
            if (givesUp(Failures.explain(what + address, context.getCause()))) {
                return;
            }
        }
        reconnect(context.getReconnector(), next);
    }

    private Attempt redirect(String reference) {
        Attempt next = reconnectPolicy.redirected(reference, nowMillis());
        if (next.wish() == Wish.NONE) {
            LOG.warn(
                    "Staying on {}: it redirects to {}, which is not among the allowed hosts, or has another scheme",
                    next.address(),
                    reference.replaceAll("[^ -~]", "?"));
        }
        return next;
    }

    private boolean givesUp(ClientException failure) {
        lastFailure = failure;
        boolean refused = failure.reason() != Reason.UNAVAILABLE;
        // Two clients with one id would otherwise throw each other out for ever.
        boolean hopeless = lastBroker == null
                ? refused && ++refusals >= options.rules().bootstrap().size()
                : failure.reason() == Reason.TAKEN_OVER && options.session().named();
        if (ending || hopeless) {
            finish(ending ? null : failure);
            return true;
        }
        if (lastBroker != null) {
            tell.accept(listener -> listener.onDisconnected(failure));
        }
        return false;
    }

    private void reconnect(Mqtt5ClientReconnector reconnector, Attempt attempt) {
        nextDial = new CompletableFuture<>();
        reconnector.resubscribeIfSessionExpired(true).republishIfSessionExpired(true);
        reconnector.reconnectWhen(nextDial, (dial, never) -> {
            if (dial == null) {
                reconnector.reconnect(false);
                finish(null);
            } else {
                shown = dial.credentials();
                reconnector.transportConfig(options.transport(dial.address())).connect(dial.connect());
            }
        });
        prepare(attempt);
    }

    /** Completes {@link #nextDial} once the delay is over and the credentials have come. */
    private void prepare(Attempt attempt) {
        CompletableFuture<@Nullable Dial> dial = nextDial;
        boolean first = lastBroker == null;
        Executor where = options.credentials() == null ? Runnable::run : Threads.CALLBACKS;
        Executor when = attempt.delayMillis() == 0
                ? where
                : CompletableFuture.delayedExecutor(attempt.delayMillis(), MILLISECONDS, where);
        CompletableFuture.supplyAsync(() -> dial.isDone() ? null : dial(attempt, first), when)
                .orTimeout(attempt.delayMillis() + options.timeoutMillis(), MILLISECONDS)
                .whenComplete((ready, failure) -> {
                    if (failure == null) {
                        dial.complete(ready);
                    } else {
                        gotNoCredentials(Failures.unwrap(failure));
                    }
                });
    }

    /** Asks for credentials, so it may block. */
    private Dial dial(Attempt attempt, boolean first) {
        Credentials fresh = options.credentials() == null
                ? null
                : Objects.requireNonNull(options.credentials().get(), "the supplier gave null");
        return new Dial(attempt.address(), options.connect(attempt.wish(), first, fresh), fresh);
    }

    private synchronized void gotNoCredentials(Throwable cause) {
        // The first time, nothing suggests that the supplier ever works.
        refusals = options.rules().bootstrap().size();
        if (givesUp(new ClientException(Reason.NOT_AUTHORIZED, "cannot get credentials: " + cause, cause))) {
            nextDial.complete(null);
        } else {
            prepare(reconnectPolicy.failed(nowMillis()));
        }
    }

    private void sayGoodbye() {
        mqtt.disconnect(
                keepsSession()
                        ? Mqtt5Disconnect.builder().build()
                        : Mqtt5Disconnect.builder().sessionExpiryInterval(0).build());
    }

    private void finish(@Nullable ClientException failure) {
        if (failure == null) {
            ended.complete(null);
        } else {
            ended.completeExceptionally(failure);
        }
        opened.completeExceptionally(failure == null ? Failures.closed("cannot connect") : failure);
    }

    private static long nowMillis() {
        return System.nanoTime() / 1_000_000;
    }
}
