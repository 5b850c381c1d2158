package io.skipcast.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.skipcast.client.ClientException.Reason;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives the broker a new token before the connection's own expires. Each try leaves time for several more. */
final class TokenRenewal {
    private static final Logger LOG = LoggerFactory.getLogger(TokenRenewal.class);
    private static final String TOPIC = "$skipcast/token";
    private static final long MIN_PAUSE_MILLIS = 500;
    /** For a token that has expired by our clock, and not by the broker's. */
    private static final long OVERDUE_PAUSE_MILLIS = 10_000;

    private final Mqtt5AsyncClient mqtt;
    private final Supplier<Credentials> supplier;
    private final long timeoutMillis;
    private final Consumer<Consumer<ClientListener>> tell;
    private CompletableFuture<Boolean> timer = new CompletableFuture<>();
    private String token = "";
    /** By our clock, or 0 if the token does not say. */
    private long expiryMillis;

    private boolean connected;

    TokenRenewal(
            Mqtt5AsyncClient mqtt,
            Supplier<Credentials> supplier,
            long timeoutMillis,
            Consumer<Consumer<ClientListener>> tell) {
        this.mqtt = mqtt;
        this.supplier = supplier;
        this.timeoutMillis = timeoutMillis;
        this.tell = tell;
    }

    /** A token's lifetime bounds what is left of it, which makes up for a clock that is behind the issuer's. */
    static long expiryMillis(TokenClaims claims, long nowMillis) {
        long stated = SECONDS.toMillis(claims.expirySeconds());
        long lifetime = stated - SECONDS.toMillis(claims.issuedSeconds());
        return claims.issuedSeconds() > 0 && lifetime < stated - nowMillis ? nowMillis + lifetime : stated;
    }

    /** At random, so that clients that signed in together do not ask their issuer together. */
    static long pauseMillis(long leftMillis) {
        return leftMillis <= 0
                ? OVERDUE_PAUSE_MILLIS
                : Math.max(MIN_PAUSE_MILLIS, (long)
                        (leftMillis * ThreadLocalRandom.current().nextDouble(0.5, 0.7)));
    }

    synchronized void connected(Credentials shown) {
        connected = true;
        accepted(shown.password());
    }

    synchronized void disconnected() {
        connected = false;
        timer.cancel(false);
    }

    /** Completes once the broker has the supplier's token. */
    CompletableFuture<Void> renew() {
        return CompletableFuture.supplyAsync(() -> supplier.get().password(), Threads.CALLBACKS)
                .orTimeout(timeoutMillis, MILLISECONDS)
                .exceptionally(failure -> {
                    Throwable cause = Failures.unwrap(failure);
                    throw new ClientException(Reason.NOT_AUTHORIZED, "cannot get a new token: " + cause, cause);
                })
                .thenComposeAsync(this::send, Threads.CALLBACKS);
    }

    /** It holds no lock, since the library's publish may wait for the network's thread, which takes ours. */
    private CompletableFuture<Void> send(String fresh) {
        if (isCurrent(fresh)) {
            schedule();
            return CompletableFuture.completedFuture(null);
        }
        // If the connection breaks, this is sent again after the next CONNECT, and replaces that one's token too.
        return mqtt.publish(Mqtt5Publish.builder()
                        .topic(TOPIC)
                        .qos(MqttQos.AT_LEAST_ONCE)
                        .payload(fresh.getBytes(UTF_8))
                        .build())
                .thenRun(() -> accepted(fresh));
    }

    private synchronized boolean isCurrent(String fresh) {
        return fresh.equals(token);
    }

    private synchronized void accepted(String accepted) {
        token = accepted;
        expiryMillis = expiryMillis(TokenClaims.of(accepted), System.currentTimeMillis());
        schedule();
    }

    private synchronized void schedule() {
        timer.cancel(false);
        if (connected && expiryMillis > 0) {
            timer = new CompletableFuture<Boolean>()
                    .completeOnTimeout(true, pauseMillis(expiryMillis - System.currentTimeMillis()), MILLISECONDS);
            timer.thenRun(() -> renew().exceptionally(failure -> {
                failed(Failures.explain("cannot renew the token", failure));
                return null;
            }));
        }
    }

    private void failed(ClientException cause) {
        if (cause.reason() != Reason.CLOSED) {
            LOG.warn("Keeping the old token for now: {}", cause.getMessage());
            tell.accept(listener -> listener.onRenewalFailed(cause));
            schedule();
        }
    }
}
