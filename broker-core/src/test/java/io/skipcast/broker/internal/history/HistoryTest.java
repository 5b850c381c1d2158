package io.skipcast.broker.internal.history;

import static io.skipcast.broker.internal.history.MemoryHistory.REACH;
import static io.skipcast.broker.internal.history.MemoryHistory.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.skipcast.broker.Broker;
import io.skipcast.broker.History;
import io.skipcast.broker.Message;
import io.skipcast.broker.Port;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reply;
import io.skipcast.broker.internal.mqtt.codec.UserProperty;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.testing.AnyName;
import io.skipcast.broker.testing.RawHttp;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Subscriptions with {@code from}, through sockets and a broker, on a history whose every move the test decides. */
class HistoryTest {
    private static final int QUEUE_BYTES = 64 << 10;

    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final List<RawClient> clients = new ArrayList<>();
    private MemoryHistory history;
    private Broker broker;

    @AfterEach
    void stop() {
        clients.forEach(RawClient::close);
        broker.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReportIsTakenBackWithTheMessagesBeforeIt(boolean replaced) {
        start(1);
        history.publish("0/a", "sent");
        history.publish("0/a", "queued").join();
        RawClient client = connect(Property.RECEIVE_MAXIMUM, 1).subscribe("$skipcast/cursor", 1);
        Reply sent = client.subscribe("$with/from=earliest/0/a", 1).expect(PacketType.PUBLISH);
        await().pollInterval(Duration.ofMillis(10)).until(() -> count("replays.finished") == 1);

        if (replaced) {
            client.subscribe("0/a", 1);
        } else {
            client.unsubscribe("0/a");
        }
        client.ack(PacketType.PUBACK, sent.packetId()).ping();
    }

    @ParameterizedTest
    @CsvSource({"300, 1, 3", "40, 20000, 2"})
    void aClientWithManyFiltersCatchesUpAndIsNotCut(int filters, int payloadBytes, int rounds) {
        start(1);
        RawClient client = connect(Property.RECEIVE_MAXIMUM, 1);
        String[] keys = IntStream.range(0, filters).mapToObj(key -> "0/" + key).toArray(String[]::new);
        assertThat(ask(client, "now", keys).codes()).containsOnly(1);
        List<String> published = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            for (String key : keys) {
                history.publish(key, round + " ".repeat(payloadBytes));
                published.add(key + "=" + round);
            }
        }
        history.publish("0/other", "").join();

        assertThat(take(client, published.size())).containsExactlyInAnyOrderElementsOf(published);
        assertThat(count("subscribers.fell.behind")).isPositive();
    }

    @Test
    void theReportsOfManyFiltersDoNotOverflowTheQueue() throws IOException {
        start(1);
        RawClient client = connect(Property.RECEIVE_MAXIMUM, 1);
        ask(client, "now", IntStream.range(0, 300).mapToObj(key -> "0/" + key).toArray(String[]::new));
        client.subscribe("$skipcast/cursor", 1).awaitBytes();
        history.publish("0/0", "end").join();

        assertThat(client.receiveUntil("end")).isNotEmpty();
    }

    @Test
    void oneMessageForManyOverlappingFiltersDoesNotOverflowTheQueue() {
        start(1);
        RawClient client = connect(Property.RECEIVE_MAXIMUM, 1);
        String[] filters = {"#", "0/#", "+/#", "0/a", "0/+", "+/a", "+/+", "0/a/#"};
        assertThat(ask(client, "now", filters).codes()).containsOnly(1);
        history.publish("0/a", "x" + " ".repeat(QUEUE_BYTES / 3)).join();

        assertThat(take(client, filters.length)).containsOnly("0/a=x");
    }

    @Test
    void aPageCountsItsCursors() {
        start(4_000);
        IntStream.range(0, 100).forEach(number -> history.publish("0/a", "" + number));
        RawClient client = connect(Property.RECEIVE_MAXIMUM, 1).subscribe("$with/from=earliest/0/a", 1);

        for (int number = 0; number < 100; number++) {
            assertThat(client.receive().text()).isEqualTo("" + number);
            assertThat(meters.get("skipcast.queued.bytes").gauge().value()).isLessThan(QUEUE_BYTES / 4);
        }
    }

    @Test
    void searchesForTimesHoldUpNoOtherSubscriber() {
        start(1);
        String cursor = cursorOf(ask(connect(), "now", "#"));
        CompletableFuture<Void> gate = new CompletableFuture<>();
        AtomicInteger searches = new AtomicInteger();
        history.onSearch = time -> {
            if (time.isAfter(Instant.now().minus(REACH))) {
                searches.incrementAndGet();
                gate.join();
            }
        };
        List<RawClient> searchers = IntStream.rangeClosed(1, 10)
                .mapToObj(minutes -> send(connect(), minutes + "m", "#"))
                .toList();
        await().pollInterval(Duration.ofMillis(10)).until(() -> searches.get() > 0);

        try {
            assertThat(ask(connect(), "now", "#").codes()).containsExactly(1);
            assertThat(ask(connect(), cursor, "#").codes()).containsExactly(1);
        } finally {
            gate.complete(null);
        }
        searchers.forEach(
                client -> assertThat(client.expect(PacketType.SUBACK).codes()).containsExactly(1));
    }

    @Test
    void aCursorIsJudgedOnlyWhereItsFilterCanMatchAndHasAGraceAtTheEdge() {
        start(4);
        String cursor = cursorOf(ask(connect(), "now", "#"));
        history.store(message("0/a", "deleted").build(), Duration.ZERO);
        history.deleteAllOf(0);
        history.store(message("1/a", "old").build(), REACH.plusMinutes(7));
        history.store(message("2/a", "at the edge").build(), REACH.plusMinutes(5));
        history.publish("3/a", "new").join();

        assertThat(reasonOf(ask(connect(), cursor, "0/a"))).startsWith("gap: records after the cursor have been");
        assertThat(reasonOf(ask(connect(), cursor, "1/a"))).startsWith("gap: the cursor is further back");
        assertThat(take(subscribed(cursor, "2/a"), 1)).containsExactly("2/a=at the edge");
        assertThat(take(subscribed(cursor, "3/a"), 1)).containsExactly("3/a=new");
        assertThat(take(subscribed("earliest", "#"), 1)).containsExactly("3/a=new");
    }

    @Test
    void aLogThatWasMadeAgainIsAGapOnlyForThoseWhoHadIt() {
        start(1);
        RawClient before = subscribed("now", "#");
        history.publish("0/a", "old");
        assertThat(take(before, 1)).containsExactly("0/a=old");
        Message late = message("0/a", "late").build();
        History.Position inTheOldLog = history.store(late, Duration.ZERO);
        history.makeAgain();

        RawClient after = subscribed("earliest", "#");
        assertThat(reasonOf(before.expect(PacketType.DISCONNECT))).startsWith("gap: a topic of the route memory");
        history.publish(late, inTheOldLog);
        history.publish("0/a", "new");
        Reply first = after.receive();
        assertThat(first.text()).isEqualTo("new");

        RawClient resumed = subscribed(cursorOf(first), "#");
        history.publish("0/a", "next");
        assertThat(take(after, 1)).isEqualTo(take(resumed, 1)).containsExactly("0/a=next");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRecordThatIsTooLargeForTheClientIsAGapInItsTurn(boolean live) {
        start(1);
        RawClient client =
                connect(hello().with(Property.MAXIMUM_PACKET_SIZE, 200).with(Property.RECEIVE_MAXIMUM, 1));
        if (live) {
            client.subscribe("$with/from=now/#", 1);
        }
        Stream.of("1", "2", "large".repeat(50), "4")
                .forEach(text -> history.publish("0/a", text).join());
        if (!live) {
            client.subscribe("$with/from=earliest/#", 1);
        }

        assertThat(take(client, 2)).containsExactly("0/a=1", "0/a=2");
        Reply end = client.expect(PacketType.DISCONNECT);
        assertThat(end.code()).isEqualTo(0x83);
        assertThat(reasonOf(end)).isEqualTo("gap: the next record is over the Maximum Packet Size");
        assertThat(count("replay.gaps")).isOne();
    }

    @Test
    void aRecordDoesNotExpireOnItsWayToASubscriberWithACursor() {
        start(1);
        RawClient client = subscribed("now", "#");
        history.publish(message("0/a", "expired").expiry(Duration.ZERO).build());
        history.publish("0/a", "next");

        assertThat(take(client, 2)).containsExactly("0/a=expired", "0/a=next");
    }

    @Test
    void aStreamThatIsCutWhileThePublisherLagsResumesWithWhatWasLeft() {
        start(2);
        Message other = message("1/a", "other").build();
        History.Position otherAt = history.store(other, Duration.ZERO);
        List<Runnable> unpublished = new ArrayList<>();
        for (int number = 0; number < 4; number++) {
            Message record = message("0/a", "" + number).build();
            History.Position position = history.store(record, Duration.ZERO);
            unpublished.add(() -> history.publish(record, position).join());
        }
        try (RawHttp first = stream("topic=%23")) {
            unpublished.get(0).run();
            assertThat(first.take(1)).containsExactly("0/a=0");
            history.publish(other, otherAt);
            assertThat(first.take(1)).containsExactly("1/a=other");
            assertThat(first.lastEventId())
                    .as("the id before each partition was heard from")
                    .isEmpty();
            assertThat(first.block()).singleElement().asString().startsWith("id: ");

            try (RawHttp second = stream("topic=0/a")) {
                unpublished.get(1).run();
                for (RawHttp cut : List.of(first, second)) {
                    assertThat(cut.take(1)).containsExactly("0/a=1");
                    try (RawHttp resumed = stream("topic=0/a", "Last-Event-ID: " + cut.lastEventId())) {
                        assertThat(resumed.take(2)).containsExactly("0/a=2", "0/a=3");
                    }
                }
            }
        }
    }

    @Test
    void aStreamHasNoIdUntilItHasWhatCameDuringItsRetainedMessages() {
        start(1);
        String padding = " ".repeat(QUEUE_BYTES / 3);
        // More than the sockets take, so the stream stays among these until it is read.
        int kept = 400;
        IntStream.range(0, kept)
                .mapToObj(i -> broker.publish(
                        message("0/kept" + i, padding).retain(true).build()))
                .toList()
                .forEach(stored -> stored.toCompletableFuture().join());
        try (RawHttp served = stream("topic=0/%23");
                RawHttp overflowed = stream("topic=0/%23&topic=flood")) {
            Stream.of("0/plain", "flood", "flood")
                    .map(topic -> message(topic, topic.equals("flood") ? padding : "held"))
                    .forEach(message -> broker.publish(message.build())
                            .toCompletableFuture()
                            .join());

            assertThat(served.take(kept + 1)).last().isEqualTo("0/plain=held");
            assertThat(served.lastEventId()).isEmpty();
            assertThat(served.block()).singleElement().asString().startsWith("id: ");
            assertThat(overflowed.take(kept + 1)).last().isEqualTo("end");
            assertThat(overflowed.lastEventId()).isEmpty();
        }
    }

    @Test
    void eachFilterOfAStreamIsASubscription() {
        start(1, "limits.subscriptions", "2");
        try (RawHttp two = stream("topic=0/a&topic=0/b");
                RawHttp three = stream("topic=0/a&topic=0/b&topic=0/c")) {
            assertThat(List.of(two.status(), three.status())).containsExactly(200, 429);
        }
    }

    @Test
    void eachFilterOfAStreamCountsForItsUser() {
        start(1, "limits.per-user.subscriptions", "3");
        String ann = "Authorization: Basic YW5uOng=";
        try (RawHttp first = stream("topic=0/a&topic=0/b", ann);
                RawHttp second = stream("topic=0/a&topic=0/b", ann)) {
            assertThat(List.of(first.status(), second.status())).containsExactly(200, 429);
        }
        await().pollInterval(Duration.ofMillis(10)).until(() -> {
            try (RawHttp all = stream("topic=0/a&topic=0/b&topic=0/c", ann)) {
                return all.status() == 200;
            }
        });
    }

    private RawHttp stream(String query, String... headers) {
        return RawHttp.stream(broker.port(Port.WEBSOCKET).orElseThrow(), query, headers);
    }

    private void start(int partitions) {
        start(partitions, "event-loops", "1");
    }

    private void start(int partitions, String setting, String value) {
        history = new MemoryHistory(partitions);
        broker = Broker.builder()
                .mqttPort(0)
                .meterRegistry(meters)
                .set("event-loops", "1")
                .set("limits.client-queue", QUEUE_BYTES / 1024 + "KiB")
                .websocketPort(0)
                .set(setting, value)
                .set("auth.allow-anonymous", "true")
                .plugin(new AnyName())
                .plugin(history)
                .start();
    }

    private static Packets.Hello hello() {
        return Packets.hello(Version.MQTT_5, UUID.randomUUID().toString());
    }

    private RawClient connect() {
        return connect(hello());
    }

    private RawClient connect(Property property, int value) {
        return connect(hello().with(property, value));
    }

    private RawClient connect(Packets.Hello hello) {
        RawClient client = RawClient.open(broker.port(Port.MQTT).orElseThrow());
        clients.add(client);
        return client.connect(hello);
    }

    private RawClient subscribed(String from, String filter) {
        return connect().subscribe("$with/from=" + from + "/" + filter, 1);
    }

    private static RawClient send(RawClient client, String from, String... filters) {
        Properties properties = new Properties().add(Property.USER_PROPERTY, new UserProperty("from", from));
        return client.send(Packets.subscribe(Version.MQTT_5, 1, properties, 1, filters));
    }

    private static Reply ask(RawClient client, String from, String... filters) {
        return send(client, from, filters).expect(PacketType.SUBACK);
    }

    private static List<String> take(RawClient client, int count) {
        return Stream.generate(client::receive)
                .limit(count)
                .map(message -> message.topic() + "=" + message.text().strip())
                .toList();
    }

    private static String cursorOf(Reply packet) {
        return ((UserProperty) packet.all(Property.USER_PROPERTY).get(0)).value();
    }

    private static String reasonOf(Reply packet) {
        return (String) packet.get(Property.REASON_STRING);
    }

    private double count(String meter) {
        return meters.get("skipcast." + meter).functionCounter().count();
    }
}
