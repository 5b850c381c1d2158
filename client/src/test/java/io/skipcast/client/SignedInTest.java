package io.skipcast.client;

import static io.skipcast.client.Fixtures.assertFails;
import static io.skipcast.client.Fixtures.eventually;
import static io.skipcast.client.Fixtures.join;
import static io.skipcast.client.Fixtures.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import io.skipcast.broker.Broker;
import io.skipcast.client.ClientException.Reason;
import io.skipcast.client.Fixtures.Events;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tokens, and request and reply, on a broker with the manual's ACL. */
class SignedInTest {
    private static final String SECRET = "a secret that is only for this test";
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private static Broker broker;

    @TempDir
    private static Path directory;

    private final SkipcastClient service = as("pricing").connect();

    @BeforeAll
    static void start() throws IOException {
        String acl =
                "user pricing\ntopic read prices/#\ntopic write replies/#\n\npattern write prices/+\npattern read replies/%u/#\n";
        broker = Fixtures.broker(0)
                .set(
                        "auth.jwt.secret-file",
                        Files.writeString(directory.resolve("secret"), SECRET).toString())
                .set("auth.jwt.acl-claim", "acl")
                .set(
                        "auth.acl-file",
                        Files.writeString(directory.resolve("acl"), acl).toString())
                .start();
    }

    @AfterEach
    void stopService() {
        service.close();
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    @Test
    void aTokenIsRenewedOnTheOpenConnection() {
        Events events = new Events();
        AtomicInteger calls = new AtomicInteger();
        try (SkipcastClient client = as("ann")
                .listener(events)
                .token(() -> token("ann", calls.incrementAndGet() == 1 ? 6 : 600))
                .connect()) {
            Instant expired = Instant.now().plusSeconds(7);
            eventually().until(() -> Instant.now().isAfter(expired));
            client.publish("prices/none", new byte[1], Qos.AT_LEAST_ONCE);
            assertThat(events.heard).containsExactly("connected");
            assertThat(calls).hasValue(2);
        }
    }

    @Test
    void aRenewalThatFailsIsToldAndTriedAgain() {
        Events events = new Events();
        AtomicInteger calls = new AtomicInteger();
        // The client takes it to last two seconds, though the broker would honour it for longer.
        long expiry = Instant.now().getEpochSecond() + 50;
        String brief = sign(new JWTClaimsSet.Builder()
                .subject("ann")
                .claim("iat", expiry - 2)
                .claim("exp", expiry));
        try (SkipcastClient client = as("ann")
                .listener(events)
                .token(() -> {
                    if (calls.incrementAndGet() > 1) {
                        throw new IllegalStateException("the issuer is down");
                    }
                    return brief;
                })
                .connect()) {
            eventually().until(() -> events.heard.size() >= 3);
            assertThat(events.heard)
                    .startsWith("connected", "not renewed NOT_AUTHORIZED", "not renewed NOT_AUTHORIZED");
        }
    }

    @Test
    void aTokenCanBeRenewedAtOnceAndARefusedOneChangesNothing() {
        AtomicReference<String> token = new AtomicReference<>(token("ann", 600));
        try (SkipcastClient client =
                as("ann").token(token::get).replyTopic("replies/desk").connect()) {
            service.respond("prices/+", (request, reply) -> reply.text("free"));
            assertFails(Reason.NOT_AUTHORIZED, "reply topic replies/desk", () -> ask(client, "prices/air"));
            token.set(token("ann", 600, "replies/desk"));
            client.renewToken();
            token.set(token("bob", 600));
            assertFails(Reason.NOT_AUTHORIZED, "cannot renew the token", client::renewToken);
            assertThat(ask(client, "prices/air").text()).isEqualTo("free");
        }
    }

    @Test
    void aRenewalThatWaitsToPublishDoesNotHoldUpTheNetwork() {
        AtomicReference<TokenRenewal> renewal = new AtomicReference<>();
        Mqtt5AsyncClient waitsForTheNetwork = (Mqtt5AsyncClient) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Mqtt5AsyncClient.class}, (proxy, method, arguments) -> {
                    join(CompletableFuture.runAsync(renewal.get()::disconnected));
                    return CompletableFuture.completedFuture(null);
                });
        renewal.set(new TokenRenewal(waitsForTheNetwork, () -> new Credentials("ann", "fresh"), 60_000, event -> {}));
        assertThat(renewal.get().renew()).succeedsWithin(Duration.ofSeconds(30));
    }

    @Test
    void renewalIsDueWellBeforeTheExpiryAlsoByAClockThatIsBehind() {
        String claims = "{\"acl\": [{\"exp\": 1}], \"sub\": \"ann\", \"iat\": 5000, \"exp\": 5060.5}";
        TokenClaims read = TokenClaims.of("a." + Base64.getUrlEncoder().encodeToString(claims.getBytes(UTF_8)) + ".c");
        assertThat(read).isEqualTo(new TokenClaims("ann", 5000, 5060));
        assertThat(TokenRenewal.expiryMillis(read, 5_030_000)).isEqualTo(5_060_000);
        assertThat(TokenRenewal.expiryMillis(read, 1_000_000)).isEqualTo(1_060_000);
        assertThat(TokenRenewal.pauseMillis(60_000)).isBetween(30_000L, 42_000L);
        assertThat(TokenRenewal.pauseMillis(-1)).isGreaterThan(1_000);
        assertThat(List.of("password", "a.b.c", "a.!.c", "..", "a.WzFd.c"))
                .allMatch(password -> TokenClaims.of(password).expirySeconds() == 0);
    }

    @Test
    void eachRequestGetsItsOwnReplyWhichOthersCannotRead() {
        try (SkipcastClient client = as("cat+shop").connect();
                SkipcastClient other = as("bob").connect()) {
            service.respond("$share/pricing/prices/+", (request, reply) -> reply.text(priceOf(request.topic())));
            Message price = client.request(Message.builder("prices/tea").build(), Duration.ofSeconds(5));
            assertThat(price.text()).isEqualTo("3");
            assertThat(price.topic()).isEqualTo("replies/cat%2Bshop/" + client.clientId());
            assertFails(
                    Reason.NOT_AUTHORIZED,
                    "cannot subscribe",
                    () -> other.subscribe(price.topic(), Qos.AT_MOST_ONCE, message -> {}));

            List<CompletionStage<Message>> replies = IntStream.rangeClosed(1, 50)
                    .mapToObj(length -> other.requestAsync(
                            Message.builder("prices/" + "x".repeat(length)).build(), PATIENCE))
                    .toList();
            assertThat(replies.stream().map(reply -> Integer.valueOf(join(reply).text())))
                    .isEqualTo(IntStream.rangeClosed(1, 50).boxed().toList());
            assertFails(Reason.NOT_AUTHORIZED, "request to secrets", () -> ask(client, "secrets"));
        }
    }

    @Test
    void noRequestHoldsUpTheResponder() {
        try (SkipcastClient client = as("ann").connect()) {
            service.respond("prices/+", (request, reply) -> reply.text(priceOf(request.topic())));
            assertFails(Reason.REFUSED, "the responder failed", () -> ask(client, "prices/unobtainium"));
            client.publish(message("prices/tea", "no response topic", Qos.AT_LEAST_ONCE));
            for (String topic : List.of("$skipcast/token", "forbidden")) {
                client.publish(Message.builder("prices/tea")
                        .responseTopic(topic)
                        .qos(Qos.AT_LEAST_ONCE)
                        .build());
            }
            assertThat(ask(client, "prices/tea").text()).isEqualTo("3");
            eventually().until(() -> service.dropped() == 3);
        }
    }

    @Test
    void aHandlerMayWaitForAReply() {
        CompletableFuture<String> price = new CompletableFuture<>();
        try (SkipcastClient client = as("ann").connect()) {
            service.respond("prices/+", (request, reply) -> reply.text(priceOf(request.topic())));
            client.subscribe(
                    "replies/ann/go",
                    Qos.AT_LEAST_ONCE,
                    message -> price.complete(ask(client, "prices/rice").text()));
            service.publish(message("replies/ann/go", "", Qos.AT_LEAST_ONCE));
            assertThat(join(price)).isEqualTo("4");
        }
    }

    @Test
    void waitingRequestsAreBoundedAndEndWithTheClient() {
        CompletionStage<Message> waiting;
        try (SkipcastClient client = as("ann").publishBuffer(1000).connect()) {
            assertFails(
                    Reason.TIMED_OUT,
                    "no reply within 50 ms",
                    () -> client.request(Message.builder("prices/a").build(), Duration.ofMillis(50)));
            waiting = client.requestAsync(
                    Message.builder("prices/a").payload(new byte[1000]).build(), PATIENCE);
            assertFails(Reason.BUSY, "waits for replies", () -> ask(client, "prices/a"));
        }
        assertFails(Reason.CLOSED, "closed", () -> join(waiting));
    }

    private static Message ask(SkipcastClient client, String topic) {
        return client.request(Message.builder(topic).build(), PATIENCE);
    }

    private static String priceOf(String topic) {
        if (topic.endsWith("unobtainium")) {
            throw new IllegalArgumentException("there is none");
        }
        return Integer.toString(topic.length() - "prices/".length());
    }

    private static ClientBuilder as(String user) {
        return Fixtures.client("mqtt://" + Fixtures.address(broker)).token(() -> token(user, 600));
    }

    private static String token(String user, int seconds, String... readable) {
        return sign(new JWTClaimsSet.Builder()
                .subject(user)
                .claim("exp", Instant.now().getEpochSecond() + seconds)
                .claim(
                        "acl",
                        Stream.of(readable)
                                .map(topic -> Map.of("permission", "allow", "action", "subscribe", "topic", topic))
                                .toList()));
    }

    private static String sign(JWTClaimsSet.Builder claims) {
        SignedJWT token = new SignedJWT(new JWSHeader(JWSAlgorithm.HS256), claims.build());
        try {
            token.sign(new MACSigner(SECRET));
        } catch (JOSEException e) {
            throw new AssertionError(e);
        }
        return token.serialize();
    }
}
