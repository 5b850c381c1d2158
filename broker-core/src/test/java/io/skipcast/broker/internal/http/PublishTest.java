package io.skipcast.broker.internal.http;

import static io.skipcast.broker.internal.http.Site.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Message;
import io.skipcast.broker.plugin.Identity;
import io.skipcast.broker.plugin.Interceptor;
import io.skipcast.broker.plugin.Origin;
import io.skipcast.broker.plugin.Sink;
import io.skipcast.broker.testing.AnyName;
import io.skipcast.broker.testing.RawHttp;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PublishTest {
    private static final Queue<CompletableFuture<Boolean>> UNSUNK = new ConcurrentLinkedQueue<>();

    private static final String ANN = "Authorization: Basic YW5uOng=";
    private static Site site;

    /** Judges {@code hooked/#} by the payload. */
    private static final class Hooks implements Interceptor, Sink {
        @Override
        public String name() {
            return "hooks";
        }

        @Override
        public List<String> interceptFilters() {
            return List.of("hooked/#");
        }

        @Override
        public CompletionStage<Optional<Message>> intercept(Identity client, Message message) {
            return completedFuture(Optional.of(message)
                    .filter(sent -> !sent.text().equals("reject"))
                    .map(sent -> sent.toBuilder().text(sent.text() + "!").build()));
        }

        @Override
        public List<String> sinkFilters() {
            return List.of("hooked/#");
        }

        @Override
        public CompletionStage<?> accept(Message message, Origin origin) {
            if (message.text().startsWith("wait")) {
                CompletableFuture<Boolean> later = new CompletableFuture<>();
                UNSUNK.add(later);
                return later;
            }
            return message.text().equals("fail!") ? failedFuture(new IllegalStateException()) : completedFuture(true);
        }
    }

    @BeforeAll
    static void start() {
        site = new Site(broker -> broker.plugin(new Hooks())
                .plugin(new AnyName())
                .set("auth.allow-anonymous", "true")
                .set("event-loops", "1")
                .set("routing.window", "1MiB")
                .set("websocket.origins", "https://app.example,*"));
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    private static String batch(String topic, String... payloads) {
        return new JsonArray(Stream.of(payloads)
                        .map(payload -> JsonObject.of("topic", topic, "payload", payload))
                        .toList())
                .encode();
    }

    @Test
    void oneConnectionPublishesMessagesAndBatchesInOrder() {
        JsonArray many = new JsonArray();
        IntStream.range(0, 3_000)
                .forEach(i -> many.add(JsonObject.of("topic", "p/n", "payload", "" + i, "qos", i % 3)));
        try (RawHttp stream = site.stream("topic=p/%23");
                RawHttp http = new RawHttp(site.port)) {
            for (int qos = 0; qos <= 2; qos++) {
                assertThat(http.post("topic=p/1&retain=true&qos=" + qos, "é" + qos)
                                .status())
                        .isEqualTo(204);
            }
            assertThat(http.post("", many.encode()).status()).isEqualTo(204);
            assertThat(http.post("", "[]").status()).isEqualTo(204);

            assertThat(stream.take(3)).containsExactly("p/1=é0", "p/1=é1", "p/1=é2");
            assertThat(stream.take(3_000))
                    .isEqualTo(
                            IntStream.range(0, 3_000).mapToObj(i -> "p/n=" + i).toList());
            assertThat(http.send("GET /sse?topic=p/1").answer().take(1)).containsExactly("p/1=é2");
        }
    }

    @Test
    void anEventCanBePostedAsItCame() {
        JsonObject message = new JsonObject("""
                {"topic": "same", "payload": "/wA=", "encoding": "base64", "retained": true, "properties": {"k": "v"},
                 "contentType": "x/y", "responseTopic": "back", "correlationData": "AQI="}""");

        assertThat(site.post("", JsonArray.of(message).encode()).status()).isEqualTo(204);

        try (RawHttp stream = site.stream("topic=same")) {
            assertThat(stream.event().data()).isEqualTo(message);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "topic=no/%23 | x | 400 | cannot hold + or #",
                "topic= | x | 400 | cannot be empty",
                "topic=no&qos=3 | x | 400 | qos must be",
                "topic=no&retain=yes | x | 400 | retain must be",
                "topic=$SYS/x | x | 403 | may not publish on $SYS/x",
                "qos=1 | {\"topic\":\"no\"} | 400 | JSON array",
                "qos=1 | [{\"topic\":\"no\"}, | 400 | must be JSON",
                "qos=1 | [{\"topic\":\"no\"}] [] | 400 | follows the array",
                "qos=1 | [{\"topic\":\"no\"},7] | 400 | message 1: it must be an object",
                "qos=1 | [{\"topic\":\"no\"},{}] | 400 | message 1: a topic cannot be empty",
                "qos=1 | [{\"topic\":\"no\",\"payload\":{}}] | 400 | payload must be a string",
                "qos=1 | [{\"topic\":\"no\",\"paylod\":\"\"}] | 400 | its fields may be",
                "qos=1 | [{\"topic\":\"no\\ud800\"}] | 400 | not valid Unicode",
                "qos=1 | [{\"topic\":\"no\",\"payload\":\"*\",\"encoding\":\"base64\"}] | 400 | not Base64",
                "qos=1 | [{\"topic\":\"no\"},{\"topic\":\"$skipcast/gap\"}] | 403 | message 1: the client may not",
                "qos=1 | [{\"topic\":\"no\"},{\"topic\":\"hooked\",\"payload\":\"reject\"}] | 403 | message 1: a plugin"
            })
    void aRefusedRequestNamesTheCauseAndPublishesNothing(String query, String body, int status, String error) {
        try (RawHttp stream = site.stream("topic=no/%23")) {
            RawHttp refused = site.post(query, body);
            site.publish("no", "end");

            assertThat(refused.status()).isEqualTo(status);
            assertThat(refused.json().getString("error")).contains(error);
            assertThat(stream.take(1)).containsExactly("no=end");
        }
    }

    @Test
    void pluginsChangeMessagesAndAPartlyFailedBatchSaysWhich() {
        try (RawHttp stream = site.stream("topic=hooked/part")) {
            RawHttp partly = site.post("", batch("hooked/part", "a", "fail", "b"));

            assertThat(partly.status()).isEqualTo(503);
            assertThat(partly.json().getInteger("published")).isEqualTo(2);
            assertThat(partly.json().getJsonArray("failed").encode()).isEqualTo("[{\"index\":1,\"status\":503}]");
            assertThat(stream.take(1)).containsExactly("hooked/part=a!");
        }
    }

    @Test
    void anAnswerWaitsForTheSinkAndRequestsWaitForTheirShareOfTheWindow() {
        byte[] large = ("wait" + " ".repeat(600_000)).getBytes(UTF_8);
        try (RawHttp first = new RawHttp(site.port);
                RawHttp second = new RawHttp(site.port)) {
            first.send("POST /publish?topic=hooked/w", "Content-Length: " + large.length)
                    .write(large);
            soon().until(() -> UNSUNK.size() == 1);
            long paused = site.count("reads.paused");
            second.send("POST /publish?topic=behind", "Content-Length: 0");
            soon().until(() -> site.count("reads.paused") > paused);

            UNSUNK.remove().completeExceptionally(new Sink.RefusedException("no"));
            assertThat(first.answer().status()).isEqualTo(403);
            assertThat(second.answer().status()).isEqualTo(204);
        }
    }

    @Test
    void aUserWhoseRequestsAreStuckHoldsUpOnlyItself() {
        byte[] large = ("wait" + " ".repeat(300_000)).getBytes(UTF_8);
        try (RawHttp first = new RawHttp(site.port);
                RawHttp second = new RawHttp(site.port)) {
            first.send("POST /publish?topic=hooked/w", ANN, "Content-Length: " + large.length)
                    .write(large);
            soon().until(() -> UNSUNK.size() == 1);
            long paused = site.count("reads.paused");
            second.send("POST /publish?topic=hooked/w", ANN, "Content-Length: " + large.length)
                    .write(large);
            soon().until(() -> site.count("reads.paused") > paused);

            assertThat(site.post("topic=others", "").status()).isEqualTo(204);

            for (RawHttp stuck : List.of(first, second)) {
                soon().until(() -> UNSUNK.size() == 1);
                UNSUNK.remove().complete(true);
                assertThat(stuck.answer().status()).isEqualTo(204);
            }
        }
    }

    @Test
    void eachRequestIsOneOfItsUsersConnectionsAndABatchOverTheRateTakesNothing() {
        try (Site small = new Site(broker -> broker.plugin(new AnyName())
                        .set("limits.per-user.connections", "1")
                        .set("limits.per-user.publish-rate", "2"));
                RawHttp slow = new RawHttp(small.port)) {
            RawHttp tooMany = small.post("", batch("r", "1", "2", "3"), ANN);
            assertThat(tooMany.status()).isEqualTo(413);
            assertThat(tooMany.json().getString("error")).contains("2 messages (limits.per-user.publish-rate)");
            assertThat(small.post("", batch("r", "1", "2"), ANN).status()).isEqualTo(204);

            slow.send("POST /publish?topic=r", ANN, "Content-Length: 9", "Expect: 100-continue");
            assertThat(slow.answer().status()).isEqualTo(100);
            assertThat(small.post("", "[]", ANN).json().getString("error")).contains("limits.per-user.connections");
        }
    }

    @Test
    void anOversizedBodyIsRefusedBeforeItHasCome() {
        try (RawHttp announced = new RawHttp(site.port);
                RawHttp chunked = new RawHttp(site.port);
                RawHttp asking = new RawHttp(site.port)) {
            announced.send("POST /publish?topic=big", "Content-Length: 10000000000");
            chunked.send("POST /publish?topic=big", "Transfer-Encoding: chunked")
                    .write("7fffffff\r\n".getBytes(UTF_8))
                    .write(new byte[(1 << 20) + 1]);
            asking.send("POST /publish?topic=big", "Content-Length: 1", "Expect: 100-continue");

            assertThat(announced.answer().status()).isEqualTo(413);
            assertThat(chunked.answer().status()).isEqualTo(413);
            assertThat(asking.answer().status()).isEqualTo(100);
            assertThat(asking.write(new byte[1]).answer().status()).isEqualTo(204);
        }
        assertThat(site.post("topic=big", "x".repeat(20 << 20)).json().getString("error"))
                .contains("limits.max-packet");
        assertThat(site.post("", batch("a", new String[10_001])).status()).isEqualTo(413);
    }

    @Test
    void onlyTheBrokersOwnOriginAndThoseListedByNameMayPost() {
        String own = "http://127.0.0.1:" + site.port;
        for (String origin : List.of(own, "https://app.example")) {
            RawHttp allowed = site.post("topic=o", "", "Origin: " + origin);
            assertThat(allowed.status()).isEqualTo(204);
            assertThat(allowed.header("Access-Control-Allow-Origin")).isEqualTo(origin);
        }
        for (String origin : List.of("https://other.example", "http://127.0.0.1:1", "null")) {
            assertThat(site.post("topic=o", "a=b", "Origin: " + origin).status())
                    .isEqualTo(403);
        }
        assertThat(site.post("topic=o", "", "Origin: http://rebound.example", "Host: rebound.example")
                        .status())
                .isEqualTo(403);
        try (RawHttp link = new RawHttp(site.port).send("GET /publish?topic=o").answer()) {
            assertThat(link.status()).isEqualTo(405);
        }
    }

    @Test
    void aConnectionsRateHoldsAcrossItsRequestsAndOneThatBreaksOffLeavesNothingHeld() {
        try (Site small = new Site(
                        broker -> broker.set("limits.publish-rate", "2").set("limits.connections", "1"));
                RawHttp http = new RawHttp(small.port)) {
            assertThat(http.post("", batch("r", "1", "2", "3")).status()).isEqualTo(413);
            assertThat(Stream.generate(() -> http.post("topic=r", "").status()).limit(100))
                    .contains(429);

            try (RawHttp unfinished = new RawHttp(small.port)) {
                unfinished.send("POST /publish?topic=r", "Content-Length: 9", "Expect: 100-continue");
                assertThat(unfinished.answer().status()).isEqualTo(100);
                assertThat(small.post("topic=r", "").status()).isEqualTo(503);
            }
            soon().until(() -> small.post("topic=r", "").status() == 204);
        }
    }
}
