package io.skipcast.kafka;

import static io.skipcast.kafka.Rig.await;
import static io.skipcast.kafka.Rig.numbers;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Message;
import io.skipcast.broker.Port;
import io.skipcast.broker.Qos;
import io.skipcast.broker.testing.Chromium;
import io.skipcast.broker.testing.Programs;
import io.skipcast.broker.testing.RawHttp;
import io.skipcast.broker.testing.RawHttp.Event;
import io.skipcast.broker.testing.TestCluster;
import java.io.BufferedReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** {@code /sse} on routes with {@code replay}, with a real Kafka. */
@ExtendWith(SharedKafka.class)
class SseResumeTest {
    private static final String LISTEN = """
            var seen = {'p/0': [], 'p/1': []}, gaps = 0, source = new EventSource('/sse?topic=p/0&topic=p/1');
            source.onmessage = event => { const data = JSON.parse(event.data); seen[data.topic].push(data.payload); };
            source.addEventListener('gap', () => gaps++);
            new Promise(opened => source.onopen = () => opened(true))""";

    private static int start(Rig rig, String... settings) {
        return port(rig.own(rig.builder(settings).websocketPort(0).start()));
    }

    private static int port(Broker broker) {
        return broker.port(Port.WEBSOCKET).orElseThrow();
    }

    private static String awaitNewId(RawHttp stream) {
        String before = stream.lastEventId();
        while (stream.lastEventId().equals(before)) {
            assertThat(stream.block()).noneMatch(line -> line.startsWith("data"));
        }
        return stream.lastEventId();
    }

    @Test
    void aPageBehindNginxMissesNothingWhenItsBrokerStops(Rig rig, @TempDir Path folder, @TempDir Path profile)
            throws Exception {
        String topic = rig.topic(2);
        TestCluster cluster = rig.own(TestCluster.start(
                2,
                (index, builder) -> Rig.withBridge(
                        builder,
                        "properties.bootstrap.servers=" + rig.kafka.bootstrapServers(),
                        "properties.group.id=" + rig.groupId,
                        "in.from=" + topic,
                        "in.to=p/${partition}",
                        "in.replay=1h")));
        try (Nginx nginx = Nginx.start(folder, cluster.websocketPort(0), cluster.websocketPort(1));
                Chromium page = Chromium.start(profile)) {
            page.open(nginx.url("/"));
            page.awaitText("body", "page");
            page.evaluate(LISTEN);
            rig.sendNumbers(topic, 2, 0, 100);
            await().until(() -> page.evaluate("seen['p/0'].length > 0").equals(true));

            int serving = cluster.get(0).clients("", 10).isEmpty() ? 1 : 0;
            cluster.stop(serving);
            rig.sendNumbers(topic, 2, 100, 300);
            await().until(() -> page.evaluate("seen['p/0'].length + seen['p/1'].length >= 600")
                    .equals(true));
            rig.sendNumbers(topic, 2, 300, 301);

            String all = String.join(",", numbers(301));
            await().untilAsserted(() -> assertThat(page.evaluate("seen['p/0'] + ' ' + seen['p/1'] + ' ' + gaps"))
                    .isEqualTo(all + " " + all + " 0"));
            curlAndAnotherOriginUseTheSameBroker(nginx, page, cluster.websocketPort(1 - serving));
        }
    }

    /** The page's origin is nginx's, and so another than the broker's. */
    private static void curlAndAnotherOriginUseTheSameBroker(Nginx nginx, Chromium page, int port) throws Exception {
        String broker = "http://127.0.0.1:" + port;
        for (String base : List.of(broker, nginx.url(""))) {
            Process listener = curl("-N", base + "/sse?topic=chat");
            try (BufferedReader lines = listener.inputReader(UTF_8)) {
                assertThat(lines.readLine()).startsWith("retry: ");
                page.evaluate("""
                        var chat = new EventSource('%s/sse?topic=chat');
                        var heard = new Promise(done => chat.onmessage = event => done(JSON.parse(event.data).payload));
                        new Promise(opened => chat.onopen = opened)
                          .then(() => fetch('%1$s/publish?topic=chat', {method: 'POST', mode: 'no-cors', body: 'forged'}))
                          .then(() => true)""".formatted(broker));
                Process post = curl("-w", "%{http_code}", "-d", "hello", base + "/publish?topic=chat");

                assertThat(Rig.text(post.getInputStream().readAllBytes())).isEqualTo("204");
                assertThat(lines.lines().filter(line -> line.startsWith("data")).findFirst())
                        .contains(
                                "data: {\"topic\":\"chat\",\"payload\":\"hello\",\"retained\":false,\"properties\":{}}");
                assertThat(page.evaluate("heard")).isEqualTo("hello");
            } finally {
                listener.destroyForcibly();
            }
        }
        assertThat(page.evaluate("fetch('/publish?topic=chat', {method: 'POST'}).then(answer => answer.status)"))
                .isEqualTo(204);
    }

    private static Process curl(String... arguments) throws Exception {
        List<String> command =
                new ArrayList<>(List.of(Programs.require("curl").toString(), "-sS", "--noproxy", "*", "-m", "60"));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }

    @Test
    void aQuietStreamsIdAdvancesAndAGapIsFollowedByTheCurrentState(Rig rig) throws Exception {
        String topic = rig.topic(1);
        int port = start(rig, "in.from=" + topic, "in.to=s/${key}", "in.retain=true", "in.replay=1h");
        RawHttp quiet = rig.own(RawHttp.stream(port, "topic=s/quiet"));
        RawHttp busy = rig.own(RawHttp.stream(port, "topic=s/%23"));
        String first = awaitNewId(quiet);
        rig.send(topic, "a", "1");
        rig.send(topic, "a", "2");
        assertThat(busy.take(2)).containsExactly("s/a=1", "s/a=2");
        String later = awaitNewId(quiet);

        rig.admin
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(1)))
                .all()
                .get();
        RawHttp lost = await().until(
                        () -> rig.own(RawHttp.stream(port, "topic=s/%23&from=now", "Last-Event-ID: " + first)),
                        stream -> stream.event().name().equals("gap"));
        RawHttp resumed = rig.own(RawHttp.stream(port, "topic=s/%23&from=earliest", "Last-Event-ID: " + later));
        assertThat(lost.event().data().getBoolean("retained")).isTrue();
        rig.send(topic, "a", "3");
        assertThat(lost.take(1)).containsExactly("s/a=3");
        assertThat(resumed.take(1)).containsExactly("s/a=3");

        rig.admin.deleteTopics(List.of(topic)).all().get();
        rig.kafka.createTopic(topic, 1);
        assertThat(resumed.take(2)).containsExactly("gap", "s/a=3");
        assertThat(resumed.lastEventId()).isEmpty();
    }

    @Test
    void aFirstConnectionEndsOnTheNewestValueThoughTheBridgeIsBehind(Rig rig) throws Exception {
        String topic = rig.topic(1);
        rig.sendNumbers(topic, 1, 0, 5_000);
        int port = start(rig, "in.from=" + topic, "in.to=score", "in.retain=true", "in.start=earliest", "in.replay=1h");
        RawHttp stream = rig.own(RawHttp.stream(port, "topic=score"));

        assertThat(Stream.generate(stream::event).map(String::valueOf).anyMatch("score=4999"::equals))
                .isTrue();
    }

    @Test
    void manyRetainedMessagesComeBeforeTheFirstIdAndOptionsApplyToAll(Rig rig) throws Exception {
        String topic = rig.topic(1);
        Broker broker = rig.own(rig.builder("in.from=" + topic, "in.to=s/${key}", "in.replay=1h")
                .websocketPort(0)
                .set("limits.max-packet", "16KiB")
                .set("limits.client-queue", "256KiB")
                .start());
        IntStream.range(0, 1_000)
                .mapToObj(i -> Message.builder("s/kept" + i).text("{\"n\":" + i + "}" + " ".repeat(2_000)))
                .map(message -> broker.publish(
                        message.retain(true).qos(Qos.AT_LEAST_ONCE).build()))
                .toList()
                .forEach(stored -> stored.toCompletableFuture().join());
        RawHttp filtered = rig.own(RawHttp.stream(port(broker), "topic=s/%23&where=json.n+%3E%3D+100"));
        assertThat(Stream.generate(filtered::event).limit(900).map(Event::id)).containsOnlyNulls();
        String start = awaitNewId(filtered);

        for (int n : new int[] {100, 1, 101, 102, 2}) {
            rig.send(topic, "a", "{\"n\":" + n + "}");
        }
        assertThat(filtered.take(3)).containsExactly("s/a={\"n\":100}", "s/a={\"n\":101}", "s/a={\"n\":102}");
        RawHttp paced = rig.own(
                RawHttp.stream(port(broker), "topic=s/%23&where=json.n%3E99&max-rate=0.1", "Last-Event-ID: " + start));
        assertThat(paced.take(1)).containsExactly("s/a={\"n\":102}");
    }
}
