package io.skipcast.broker.internal.http;

import static io.skipcast.broker.internal.http.Site.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.ClientStatus;
import io.skipcast.broker.Message;
import io.skipcast.broker.Port;
import io.skipcast.broker.Qos;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.internal.mqtt.transport.TestIdentity;
import io.skipcast.broker.testing.RawHttp;
import io.skipcast.broker.testing.RawHttp.Event;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SseTest {
    private static final String EVENT_SOURCE = "Accept: text/event-stream";

    private static Site site;

    @BeforeAll
    static void start() {
        site = new Site(broker -> broker.mqttPort(0)
                .set("event-loops", "1")
                .set("websocket.origins", "https://app.example")
                .set("limits.client-queue", "2MiB")
                .set("mqtt.refused-filters", "refused/#"));
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @Test
    void aStreamHasTheRetainedMessagesAndThenEachLiveOneOnce() {
        site.publish(Message.builder("a/1").text("kept").retain(true));
        try (RawHttp stream = site.stream("topic=a/%23&topic=+/2&from=&_=17")) {
            assertThat(stream.status()).isEqualTo(200);
            assertThat(stream.header("Content-Type")).startsWith("text/event-stream");
            assertThat(stream.header("X-Accel-Buffering")).isEqualTo("no");
            assertThat(stream.block()).singleElement().asString().matches("retry: [12]\\d{3}");
            site.publish(Message.builder("a/2").text("both").retain(true).userProperty("k", "v"));
            site.publish(Message.builder("b/2").text("{}").contentType("application/json"));

            assertThat(stream.block())
                    .containsExactly(
                            "data: {\"topic\":\"a/1\",\"payload\":\"kept\",\"retained\":true,\"properties\":{}}");
            assertThat(stream.event().data().encode())
                    .isEqualTo(
                            "{\"topic\":\"a/2\",\"payload\":\"both\",\"retained\":false,\"properties\":{\"k\":\"v\"}}");
            assertThat(stream.event().data().getString("contentType")).isEqualTo("application/json");
        }
        assertThat(site.count("refused.replays")).isZero();
    }

    @Test
    void withNoHistoryAResumeIsAGapAndNowLeavesOutTheRetainedMessages() {
        site.publish(Message.builder("g").text("kept").retain(true));
        try (RawHttp resumed = site.stream("topic=g", "Last-Event-ID: nonsense");
                RawHttp back = site.stream("topic=g&from=10m");
                RawHttp now = site.stream("topic=g&from=now")) {
            site.publish("g", "live");

            assertThat(resumed.take(3)).containsExactly("gap", "g=kept", "g=live");
            assertThat(back.take(3)).containsExactly("gap", "g=kept", "g=live");
            assertThat(now.take(1)).containsExactly("g=live");
        }
    }

    @Test
    void whereAndMaxRateApplyWithNoHistory() {
        try (RawHttp stream = site.stream("topic=w&where=json.n+%3C+50&max-rate=1")) {
            for (int n = 0; n < 60; n++) {
                site.publish("w", "{\"n\":" + n + "}");
            }

            assertThat(Stream.generate(stream::event)
                            .map(String::valueOf)
                            .takeWhile(event -> !event.equals("w={\"n\":49}")))
                    .hasSizeBetween(1, 25);
            site.publish("w", "{\"n\":7}");
            assertThat(stream.take(1)).containsExactly("w={\"n\":7}");
        }
    }

    @Test
    void noTextOrBytesCanForgeAnEvent() {
        String hostile = "x\n\nevent: gap\rid: 7\r\ndata: \"\\ \u2028 é😀";
        List<byte[]> binaries =
                List.of(new byte[] {(byte) 0xFF, 10}, new byte[] {(byte) 0xED, (byte) 0xA0, (byte) 0x80});
        try (RawHttp stream = site.stream("topic=t/%23")) {
            stream.block();
            site.publish(Message.builder("t/" + hostile).text(hostile + '\0').userProperty(hostile, hostile));
            binaries.forEach(bytes -> site.publish(Message.builder("t/b").payload(bytes)));

            List<String> lines = stream.block();
            assertThat(lines).singleElement().asString().doesNotContain("\r", "\0");
            JsonObject data = new JsonObject(lines.get(0).substring("data: ".length()));
            assertThat(data.getString("topic")).isEqualTo("t/" + hostile);
            assertThat(data.getString("payload")).isEqualTo(hostile + '\0');
            assertThat(data.getJsonObject("properties").getString(hostile)).isEqualTo(hostile);
            for (byte[] bytes : binaries) {
                JsonObject binary = stream.event().data();
                assertThat(binary.getString("encoding")).isEqualTo("base64");
                assertThat(Base64.getDecoder().decode(binary.getString("payload")))
                        .isEqualTo(bytes);
            }
        }
    }

    @Test
    void aLargeMessageReachesStreamsAndMqttEachInItsOwnForm() {
        String large = "\"é".repeat(100_000);
        try (RawHttp first = site.stream("topic=large");
                RawClient mqtt = RawClient.open(site.broker.port(Port.MQTT).orElseThrow())
                        .connect(Packets.hello(Version.MQTT_5, "large"));
                RawHttp second = site.stream("topic=large")) {
            mqtt.subscribe("large", 0);
            site.publish("large", large);
            site.publish("large", "small");

            assertThat(first.take(2)).containsExactly("large=" + large, "large=small");
            assertThat(mqtt.receive().text()).isEqualTo(large);
            assertThat(second.take(2)).containsExactly("large=" + large, "large=small");
        }
    }

    @Test
    void aSlowReaderIsCutWithNothingSkippedEvenAtQos0() {
        long cutBefore = site.count("slow.clients.disconnected");
        String padding = " ".repeat(8_000);
        try (RawHttp slow = site.stream("topic=flood")) {
            int sent = 0;
            while (site.count("slow.clients.disconnected") == cutBefore) {
                assertThat(sent)
                        .as("messages that a reader was let fall behind")
                        .isLessThan(10_000);
                site.broker
                        .publish("flood", (sent++ + padding).getBytes(UTF_8), Qos.AT_MOST_ONCE)
                        .toCompletableFuture()
                        .join();
            }

            int read = 0;
            for (Event event = slow.event(); event != null && event.name().equals("message"); event = slow.event()) {
                assertThat(event.data().getString("payload").strip()).isEqualTo(Integer.toString(read++));
            }
            assertThat(read).isPositive().isLessThan(sent);
        }
    }

    @Test
    void aStreamIsAClientThatOthersSeeAndAnOperatorCanEnd() {
        Queue<String> presence = new ConcurrentLinkedQueue<>();
        try (var listening = site.broker.subscribe("$SYS/brokers/+/clients/#", event -> presence.add(event.topic()))) {
            soon().until(() -> site.broker.clients("", 100).stream().noneMatch(SseTest::isStream));
            try (RawHttp stream = site.stream("topic=seen")) {
                String id = site.broker.clients("", 100).stream()
                        .filter(SseTest::isStream)
                        .findFirst()
                        .orElseThrow()
                        .clientId();
                assertThat(site.broker.disconnect(id)).isTrue();

                assertThat(stream.event().data().getString("error")).contains("operator");
                assertThat(stream.event()).isNull();
                soon().until(() -> Stream.of("/connected", "/disconnected")
                        .allMatch(event -> presence.stream().anyMatch(topic -> topic.endsWith(id + event))));
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "other=1 | 400 | name 1 to 100 filters",
                "topic=a/%23/b | 400 | # must be the last level",
                "topic=%zz | 400 | percent-encoded",
                "topic=é | 400 | not ASCII",
                "topic=$share/g/a | 400 | for MQTT",
                "topic=a&from=yesterday | 400 | from must be",
                "topic=a&from=now&from=now | 400 | given twice",
                "topic=a&max-rate=0 | 400 | max-rate is",
                "topic=a&where=json.n+%3E | 400 | where",
                "topic=a&topic=refused/%23 | 403 | refused/#"
            })
    void aBadRequestIsToldWhy(String query, int status, String error) {
        try (RawHttp refused = site.stream(query, EVENT_SOURCE)) {
            assertThat(refused.status()).isEqualTo(status);
            assertThat(refused.json().getString("error")).contains(error);
        }
    }

    @Test
    void onlyPagesOfAllowedOriginsMayRead() {
        try (RawHttp listed = site.stream("topic=o", "Origin: https://app.example");
                RawHttp other = site.stream("topic=o", "Origin: https://other.example");
                RawHttp rebound = site.stream("topic=o", "Host: other.example:" + site.port, "Connection: keep-alive");
                RawHttp proxied = site.stream("topic=o", "Host: skipcast");
                RawHttp preflight = new RawHttp(site.port)
                        .send("OPTIONS /sse?topic=o", "Origin: https://app.example")
                        .answer()) {
            assertThat(Stream.of(listed, other, rebound, proxied, preflight).map(RawHttp::status))
                    .containsExactly(200, 403, 403, 200, 204);
            assertThat(listed.header("Access-Control-Allow-Origin")).isEqualTo("https://app.example");
            assertThat(other.header("Access-Control-Allow-Origin")).isNull();
            assertThat(preflight.header("Access-Control-Allow-Headers")).contains("Authorization", "Last-Event-ID");
        }
    }

    @Test
    void anIdleStreamIsKeptAliveAndAFullOrClosingBrokerDoesNotStopAnEventSource() {
        try (Site small = new Site(broker -> broker.set("limits.connections", "1")
                        .set("websocket.sse-keep-alive", "100ms")
                        .set("limits.connect-timeout", "1s"));
                RawHttp only = small.stream("topic=a");
                RawHttp script = small.stream("topic=a");
                RawHttp browser = small.stream("topic=a", EVENT_SOURCE)) {
            assertThat(script.status()).isEqualTo(503);
            assertThat(script.header("Retry-After")).isEqualTo("1");
            assertThat(browser.status()).isEqualTo(200);
            assertThat(browser.event().data().getString("error")).contains("limits.connections");
            assertThat(browser.event()).isNull();

            only.block();
            assertThat(Stream.generate(only::block).limit(3)).containsOnly(List.of(": keep-alive"));
            small.broker.close();
            assertThat(only.event().data().getInteger("status")).isEqualTo(503);
        }
    }

    @Test
    void aReaderThatHasStoppedIsCutThoughItsQueueHasRoom() {
        try (Site small = new Site(broker ->
                        broker.set("websocket.sse-keep-alive", "100ms").set("limits.client-queue", "64MiB"));
                RawHttp stopped = small.stream("topic=a")) {
            for (int i = 0; i < 16; i++) {
                small.publish("a", Integer.toString(i % 10).repeat(1_000_000));
            }

            soon().until(() -> small.count("slow.clients.disconnected") == 1);
            assertThat(stopped.status()).isEqualTo(200);
        }
    }

    @Test
    void bothRoutesWorkOverTls(@TempDir Path folder) throws Exception {
        TestIdentity identity = TestIdentity.create(folder, "broker");
        String large = "x".repeat(200_000);
        try (Site secure = new Site(broker -> broker.set("websocket.tls-port", "0")
                .set("tls.certificate-file", identity.certificatePem().toString())
                .set("tls.key-file", identity.keyPem().toString()))) {
            String base = "https://127.0.0.1:"
                    + secure.broker.port(Port.WEBSOCKET_TLS).orElseThrow();
            HttpClient http = HttpClient.newBuilder()
                    .sslContext(identity.trustedBy(identity))
                    .build();
            try (Stream<String> lines = http.send(
                            HttpRequest.newBuilder(URI.create(base + "/sse?topic=a"))
                                    .build(),
                            BodyHandlers.ofLines())
                    .body()) {
                HttpRequest post = HttpRequest.newBuilder(URI.create(base + "/publish?topic=a"))
                        .POST(BodyPublishers.ofString(large))
                        .build();

                assertThat(http.send(post, BodyHandlers.discarding()).statusCode())
                        .isEqualTo(204);
                assertThat(lines.filter(line -> line.startsWith("data"))
                                .findFirst()
                                .orElseThrow())
                        .contains('"' + large + '"');
            }
        }
    }

    private static boolean isStream(ClientStatus client) {
        return client.clientId().startsWith("sse-");
    }
}
