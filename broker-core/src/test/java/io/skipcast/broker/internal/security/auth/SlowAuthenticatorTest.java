package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.security.auth.SecuredBroker.as;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.passwords;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Port;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.plugin.Authenticator;
import io.skipcast.broker.plugin.Credentials;
import io.skipcast.broker.plugin.Verdict;
import io.skipcast.broker.testing.RawHttp;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An authenticator plugin whose database is down or hangs. */
class SlowAuthenticatorTest extends SecuredBrokerCase {
    private static final int STUCK = 8;

    private final Semaphore answers = new Semaphore(0);

    @BeforeEach
    void askADatabase() {
        site.builder.plugin(new Authenticator() {
            @Override
            public String name() {
                return "database";
            }

            @Override
            public CompletionStage<Verdict> authenticate(Credentials client) {
                String user = client.username().orElse("");
                if (user.equals("stuck")) {
                    answers.acquireUninterruptibly();
                }
                return completedFuture(user.equals("down") ? Verdict.tryLater() : Verdict.allow(user));
            }
        });
    }

    @AfterEach
    void letGo() {
        answers.release(STUCK);
    }

    @Test
    void tryLaterIsNoFailedLoginAndLetsNobodyIn() {
        site.set("limits.login-failures", "1")
                .set("auth.allow-anonymous", "true")
                .start();

        assertThat(IntStream.range(0, 4).map(i -> site.attempt(as("down", "c"))))
                .containsOnly(UNAVAILABLE);

        site.connect(as("ann", "a"));
        assertThat(site.count("logins.delayed")).isZero();
        assertThat(site.denied("unavailable")).isEqualTo(4);
    }

    @Test
    void overHttpTryLaterIs503AndBoundClientIdsAreNoObstacle() {
        site.set("websocket.port", "0").set("auth.client-ids", "own").start();
        int port = site.broker.port(Port.WEBSOCKET).orElseThrow();

        try (RawHttp refused = RawHttp.stream(port, "topic=a", basic("down"));
                RawHttp served = RawHttp.stream(port, "topic=a", basic("ann"))) {
            assertThat(refused.status()).isEqualTo(503);
            assertThat(served.status()).isEqualTo(200);
        }
        assertThat(RawHttp.publish(port, "topic=a", "", basic("down")).status()).isEqualTo(503);
        assertThat(RawHttp.publish(port, "topic=a", "", basic("ann")).status()).isEqualTo(204);
    }

    private static String basic(String user) {
        return "Authorization: Basic " + Base64.getEncoder().encodeToString((user + ":secret").getBytes(UTF_8));
    }

    @Test
    void callsThatBlockHoldUpNoOtherLogin() {
        site.file(PASSWORDS, passwords("bob"))
                .set("plugins.timeout", "1m")
                .set("limits.connect-timeout", "1m")
                .start();
        List<RawClient> stuck = IntStream.range(0, STUCK)
                .mapToObj(i -> RawClient.open(site.port()).greet(as("stuck", "s" + i)))
                .toList();
        soon().until(() -> answers.getQueueLength() == STUCK);

        site.connect(as("ann", "a"));
        site.connect(as("bob", "b"));

        answers.release(STUCK);
        for (RawClient client : stuck) {
            assertThat(client.expect(PacketType.CONNACK).code()).isZero();
            client.close();
        }
    }

    @Test
    void aCallThatBlocksPastTheTimeoutMeansTryLater() {
        site.set("plugins.timeout", "100ms")
                .set("limits.connect-timeout", "10m")
                .start();

        assertThat(site.attempt(as("stuck", "s"))).isEqualTo(UNAVAILABLE);
    }
}
