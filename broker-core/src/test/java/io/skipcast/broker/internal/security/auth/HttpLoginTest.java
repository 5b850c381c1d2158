package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.security.auth.SecuredBroker.passwords;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Port;
import io.skipcast.broker.testing.LogCapture;
import io.skipcast.broker.testing.RawHttp;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code /sse} and {@code /publish} behind the same gate as MQTT. */
class HttpLoginTest extends TokenCase {
    private static final String BEA = basic("bea:bea-secret");

    @BeforeEach
    void guard() {
        site.set("websocket.port", "0")
                .set("auth.allow-anonymous", "false")
                .set("auth.jwt.audience", "mqtt")
                .set("auth.jwt.acl-claim", "acl")
                .file(SECRET_FILE, SECRET)
                .file(PASSWORDS, passwords("bea"))
                .file(ACL, "user bea\ntopic readwrite news/#\n");
    }

    private static String basic(String pair) {
        return "Authorization: Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
    }

    private static String token(long seconds) throws Exception {
        return signWithSecret(
                SECRET,
                claims().expirationTime(in(seconds))
                        .claim(
                                "acl",
                                List.of(Map.of("permission", "allow", "action", "all", "topic", "users/${username}"))));
    }

    private int port() {
        return site.broker.port(Port.WEBSOCKET).orElseThrow();
    }

    private int streamStatus(String query, String... headers) {
        try (RawHttp stream = RawHttp.stream(port(), query, headers)) {
            return stream.status();
        }
    }

    @Test
    void bothRoutesTakeTokensAndPasswordsAndLogNeither() throws Exception {
        site.start();
        String token = token(3600);
        String forged = signWithSecret("f".repeat(32), claims());
        try (LogCapture log = new LogCapture()) {
            Map<String, Integer> statuses = Map.of(
                    "Authorization: Bearer " + token,
                    204,
                    "Authorization: Bearer " + forged,
                    401,
                    "Authorization: " + token,
                    401,
                    "X-None: 1",
                    401,
                    basic("bea:wrong-secret"),
                    401,
                    BEA,
                    403);
            statuses.forEach((header, status) -> {
                assertThat(RawHttp.publish(port(), "topic=users/ann", "", header)
                                .status())
                        .isEqualTo(status);
                assertThat(streamStatus("topic=users/ann", header)).isEqualTo(status == 204 ? 200 : status);
            });
            assertThat(streamStatus("topic=users/ann&access_token=" + token)).isEqualTo(200);
            assertThat(streamStatus("topic=users/ann&topic=users/bea&access_token=" + token))
                    .isEqualTo(403);
            assertThat(streamStatus("topic=a&access_token=" + forged)).isEqualTo(401);
            assertThat(streamStatus("topic=%zz&access_token=" + token)).isEqualTo(400);
            assertThat(streamStatus("topic=a&access_token=" + token, "Origin: https://other.example"))
                    .isEqualTo(403);
            assertThat(streamStatus("topic=a b c&access_token=" + token)).isEqualTo(400);
            assertThat(streamStatus("topic=a", "Authorization: Bearer " + token + "\u0001\0"))
                    .isEqualTo(400);

            log.awaitLine("Refused", "may not subscribe to users/bea");
            assertThat(String.join("\n", log.lines()).toLowerCase())
                    .doesNotContain(token.substring(0, 30).toLowerCase(), "-secret");
        }
    }

    @Test
    void aStreamFollowsTheAclAndEndsWithItsCredentials() throws Exception {
        site.start();
        try (RawHttp expiring = RawHttp.stream(port(), "topic=users/ann&access_token=" + token(3));
                RawHttp stream = RawHttp.stream(port(), "topic=news/%23", BEA)) {
            site.rewrite(ACL, "user bea\ntopic read news/#\ntopic deny news/secret\n");
            site.publish("news/secret", "hidden");
            site.publish("news/open", "shown");
            assertThat(stream.take(1)).containsExactly("news/open=shown");

            site.rewrite(PASSWORDS, passwords("cy"));
            for (RawHttp ended : List.of(stream, expiring)) {
                assertThat(ended.event().data().getInteger("status")).isEqualTo(401);
                assertThat(ended.event()).isNull();
            }
        }
    }

    @Test
    void aUsersQuotasHoldAcrossRequests() {
        site.set("limits.per-user.connections", "2")
                .set("limits.per-user.subscriptions", "2")
                .set("limits.per-user.publish-rate", "3")
                .set("limits.per-user.stored", "4KiB")
                .start();
        assertThat(RawHttp.publish(port(), "topic=news/a&retain=true", "x".repeat(8_000), BEA)
                        .json()
                        .getString("error"))
                .contains("share");
        assertThat(Stream.generate(() -> RawHttp.publish(port(), "topic=news/a", "", BEA))
                        .limit(200)
                        .filter(answer -> answer.status() == 429)
                        .map(answer -> answer.json().getString("error"))
                        .findFirst())
                .hasValueSatisfying(error -> assertThat(error).contains("limits.per-user.publish-rate"));
        assertThat(streamStatus("topic=news/a&topic=news/b&topic=news/c", BEA)).isEqualTo(429);

        try (RawHttp first = admittedStream();
                RawHttp second = admittedStream()) {
            assertThat(streamStatus("topic=news/a", BEA)).isEqualTo(429);
            assertThat(site.count("refused.user.connections")).isPositive();
        }
    }

    private RawHttp admittedStream() {
        return SecuredBroker.soon()
                .until(() -> RawHttp.stream(port(), "topic=news/a", BEA), stream -> stream.status() == 200);
    }
}
