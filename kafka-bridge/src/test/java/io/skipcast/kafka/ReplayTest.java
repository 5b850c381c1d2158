package io.skipcast.kafka;

import static io.skipcast.kafka.Rig.await;
import static io.skipcast.kafka.Rig.numbers;
import static io.skipcast.kafka.Rig.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import io.skipcast.broker.Qos;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.Reply;
import io.skipcast.broker.plugin.Authenticator;
import io.skipcast.broker.plugin.Credentials;
import io.skipcast.broker.plugin.Verdict;
import io.skipcast.broker.testing.Programs;
import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Subscriptions with {@code from}, through sockets, a broker and a real Kafka. */
@ExtendWith(SharedKafka.class)
class ReplayTest {

    @Test
    void historyMeetsTheLiveMessagesExactlyAndEachCursorResumes(Rig rig) throws Exception {
        String topic = rig.topic(3);
        rig.sendNumbers(topic, 3, 0, 500);
        Broker broker = rig.start("in.from=" + topic, "in.to=p/${partition}", "in.replay=1h");
        Future<?> writing = inBackground(() -> {
            for (int from = 500; from < 1_500; from += 5) {
                rig.sendNumbers(topic, 3, from, from + 5);
            }
            return true;
        });

        Replayer all = Replayer.on(rig, broker).from("earliest", "p/#");
        Replayer hopper = Replayer.on(rig, broker).from("10m", "p/+");
        for (int hops = 0; hops < 9; hops++) {
            hopper.take(500);
            Replayer next = Replayer.on(rig, broker).from(hopper.cursor, "p/+");
            next.messages.addAll(hopper.messages);
            hopper.close();
            hopper = next;
        }
        all.take(4_500);
        writing.get();

        for (int partition = 0; partition < 3; partition++) {
            assertThat(all.payloads("p/" + partition)).isEqualTo(numbers(1_500));
            assertThat(hopper.payloads("p/" + partition)).isEqualTo(numbers(1_500));
        }
        rig.admin
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(4)))
                .all()
                .get();
        rig.producer(Map.of())
                .send(new ProducerRecord<>(topic, 3, null, utf8("added")))
                .get();
        assertThat(Replayer.on(rig, broker).from(all.cursor, "p/#").take(1)).containsExactly("p/3=added");
    }

    @Test
    void aPacedReplaySendsTheNewestThatMatchesAndDoesNotCrawl(Rig rig) throws Exception {
        String topic = rig.topic(1);
        for (int goals = 0; goals < 20; goals++) {
            rig.send(topic, "" + goals % 2, "{\"goals\":" + goals + "}");
        }
        Broker broker = rig.start("in.from=" + topic, "in.to=s/${key}", "in.replay=1h");
        String filter = "$with/max-rate=0.001&where=json.goals<15/s/#";

        Replayer screen = Replayer.on(rig, broker).from("earliest", filter);
        assertThat(screen.take(1)).containsExactly("s/1={\"goals\":13}");
        assertThat(Replayer.on(rig, broker).from(screen.cursor, filter).take(1)).containsExactly("s/0={\"goals\":14}");
    }

    @Test
    void mosquittoReplaysInBothVersions(Rig rig) throws Exception {
        Path program = Programs.require("mosquitto_sub");
        String topic = rig.topic(1);
        rig.send(new ProducerRecord<>(topic, 0, System.currentTimeMillis() - 1_200_000, utf8("1"), utf8("old")));
        rig.send(topic, "1", "recent");
        Broker broker = rig.start("in.from=" + topic, "in.to=scores/${key}", "in.replay=1h");

        for (String rest : List.of(
                "-V mqttv311 -t $with/from=10m/scores/#",
                "-V mqttv5 -t scores/# -D subscribe user-property from 10m")) {
            String command =
                    program + " -h 127.0.0.1 -p " + broker.port(Port.MQTT).orElseThrow() + " -v -C 1 -W 30 " + rest;
            Process process = new ProcessBuilder(command.split(" "))
                    .redirectErrorStream(true)
                    .start();
            assertThat(Rig.text(process.getInputStream().readAllBytes())).isEqualTo("scores/1 recent\n");
        }
    }

    @Test
    void aReplayHasWhatWasLiveAcrossRoutesAndOtherTopicsAreLiveOnly(Rig rig) throws Exception {
        String scores = rig.topic(1);
        String orders = rig.topic(1);
        Broker broker = rig.own(rig.builder(
                        "in[0].from=" + scores,
                        "in[0].to=x/scores/${key}",
                        "in[0].replay=1h",
                        "in[0].headers=h",
                        "in[1].from=" + orders,
                        "in[1].to=x/users/${json.user}",
                        "in[1].replay=1h",
                        "in[1].qos=0")
                .set("limits.max-packet", "2KiB")
                .start());
        Replayer live = Replayer.on(rig, broker).from("now", "x/#");
        String start = live.cursor;
        KafkaProducer<byte[], byte[]> transactions = rig.producer(Map.of("transactional.id", scores));
        transactions.initTransactions();
        transactions.beginTransaction();
        transactions
                .send(new ProducerRecord<>(scores, utf8("1"), utf8("aborted")))
                .get();
        transactions.abortTransaction();
        ProducerRecord<byte[], byte[]> withHeader = new ProducerRecord<>(scores, utf8("a/b"), utf8("escaped"));
        withHeader.headers().add("h", utf8("seen"));
        rig.send(withHeader);
        rig.send(scores, null, "no key");
        rig.send(scores, "1", "large".repeat(1_000));
        rig.send(scores, "1", null);
        assertThat(live.take(2)).containsExactly("x/scores/a%2Fb=escaped", "x/scores/1=");
        rig.send(orders, "1", "not JSON");
        rig.send(orders, "1", "{\"user\":7}");
        live.take(1);
        broker.publish("x/chat", utf8("missed"), Qos.AT_LEAST_ONCE);
        assertThat(live.take(1)).containsExactly("x/chat=missed");

        Replayer late = Replayer.on(rig, broker).from(start, "x/#");
        late.take(3);
        assertThat(late.messages.stream().map(ReplayTest::describe))
                .containsExactlyInAnyOrderElementsOf(live.messages.subList(0, 3).stream()
                        .map(ReplayTest::describe)
                        .toList());
        broker.publish("x/chat", utf8("heard"), Qos.AT_LEAST_ONCE);
        assertThat(late.take(1)).containsExactly("x/chat=heard");
        assertThat(late.cursor).isNotNull();

        String ofScores = Replayer.on(rig, broker).from("now", "x/scores/1").cursor;
        assertThat(late.refusal(ofScores, "x/+/1")).isEqualTo("83 gap: the cursor has no place in the route " + orders);
        assertThat(late.refusal("now", "x/chat")).isEqualTo("83 no route with replay covers the filter");
        assertThat(late.refusal("now", "$share/g/x/#"))
                .isEqualTo("83 a shared subscription cannot have from, where or max-rate");
        assertThat(late.refusal(start.substring(1), "x/+/1")).startsWith("83 from must be now, earliest");
    }

    @Test
    void aGapIsRefusedWithItsReason(Rig rig) throws Exception {
        String topic = rig.topic(1);
        Broker broker = rig.start("in.from=" + topic, "in.to=t", "in.replay=1h");
        Replayer live = Replayer.on(rig, broker).from("now", "t");
        Replayer asking = Replayer.on(rig, broker);
        String beforeOld = live.cursor;
        Rig.awaitState(broker, "running");
        rig.send(new ProducerRecord<>(topic, 0, System.currentTimeMillis() - 7_200_000, null, utf8("old")));
        live.take(1);
        String beforeRecent = live.cursor;
        rig.sendNumbers(topic, 1, 0, 2);
        live.take(2);

        assertThat(asking.refusal("2h", "t")).startsWith("83 gap: that time is further back than the 3600 s");
        assertThat(asking.refusal(beforeOld, "t")).startsWith("83 gap: the cursor is further back than the 3600 s");
        assertThat(Replayer.on(rig, broker).from("earliest", "t").take(1)).containsExactly("t=0");

        rig.admin
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(2)))
                .all()
                .get();
        assertThat(asking.refusal(beforeRecent, "t")).startsWith("83 gap: records after the cursor have been deleted");

        rig.admin.deleteTopics(List.of(topic)).all().get();
        rig.kafka.createTopic(topic, 1);
        assertThat(asking.refusal(live.cursor, "t")).endsWith("was deleted or made again");
        Reply end = live.client.expect(PacketType.DISCONNECT);
        assertThat(end.code()).isEqualTo(0x83);
        assertThat((String) end.get(Property.REASON_STRING)).startsWith("gap: a topic of the route");

        Replayer afresh = Replayer.on(rig, broker).from("earliest", "t");
        rig.producer(Map.of()).send(new ProducerRecord<>(topic, utf8("new"))).get();
        assertThat(afresh.take(1)).containsExactly("t=new");
    }

    @Test
    void aSlowSubscriberCatchesUpFromKafkaAndCountsAgainstTheLimit(Rig rig) throws Exception {
        String topic = rig.topic(1);
        Broker broker = rig.own(rig.builder("in.from=" + topic, "in.to=t", "in.replay=1h")
                .set("limits.client-queue", "256KiB")
                .set("limits.replay-cache", "1MiB")
                .set("limits.replays", "2")
                .set("queues.overflow[0].filter", "#")
                .set("queues.overflow[0].policy", "keep-latest")
                .start());
        Replayer atQos1 = Replayer.on(rig, broker).from("now", "t");
        Replayer atQos0 = Replayer.on(rig, broker);
        assertThat(atQos0.ask("now", 0, "t").codes()).containsExactly(0);
        List<String> payloads =
                IntStream.range(0, 2_000).mapToObj(i -> i + " ".repeat(8_000)).toList();
        KafkaProducer<byte[], byte[]> producer = rig.producer(Map.of());
        payloads.forEach(payload -> producer.send(new ProducerRecord<>(topic, utf8(payload))));
        rig.awaitCommitted(topic, 1, payloads.size());

        assertThat(rig.meters.get("skipcast.replays").gauge().value()).isEqualTo(2);
        assertThat(rig.meters.get("skipcast.queued.bytes").gauge().value()).isLessThan(512 << 10);
        assertThat(Replayer.on(rig, broker).refusal("earliest", "t"))
                .startsWith("97 ")
                .contains("limits.replays");
        for (Replayer slow : List.of(atQos1, atQos0)) {
            slow.take(payloads.size());
            assertThat(slow.payloads("t").equals(payloads)).isTrue();
        }
        await().until(() -> rig.meters.get("skipcast.replays").gauge().value() == 0);
        assertThat(rig.meters.get("skipcast.replay.cache.bytes").gauge().value())
                .isBetween(1.0, 2.0 * (1 << 20));
    }

    @Test
    void aQuietSubscribersCursorMovesOnAndMaxAgeLeavesNoHoleInIt(Rig rig) throws Exception {
        String topic = rig.topic(1);
        Broker broker = rig.start("in.from=" + topic, "in.to=k/${key}", "in.replay=1h", "in.max-age=1m");
        Replayer busy = Replayer.on(rig, broker).from("now", "k/busy");
        Replayer quiet = Replayer.on(rig, broker).from("now", "k/quiet");
        quiet.client.subscribe("$skipcast/cursor", 1);
        assertThat(new JsonObject(quiet.client.receive().text()))
                .isEqualTo(JsonObject.of("filter", "k/quiet", "cursor", quiet.cursor));

        rig.send(topic, "busy", "0");
        rig.send(new ProducerRecord<>(topic, 0, System.currentTimeMillis() - 120_000, utf8("busy"), utf8("stale")));
        rig.send(topic, "busy", "1");
        assertThat(busy.take(3)).containsExactly("k/busy=0", "k/busy=stale", "k/busy=1");
        await().pollInSameThread().until(() -> quiet.client.receive().text().contains(busy.cursor));
    }

    @Test
    void aPersistentSessionSharesItsWindowWithAReplayAndKeepsNothingOfIt(Rig rig) throws Exception {
        String topic = rig.topic(1);
        rig.sendNumbers(topic, 1, 0, 300);
        Broker broker = rig.start("in.from=" + topic, "in.to=t", "in.replay=1h");
        Packets.Hello hello = Replayer.hello().persistent().with(Property.RECEIVE_MAXIMUM, 2);
        Replayer durable = Replayer.on(rig, broker, hello);
        durable.client.subscribe("chat", 1).subscribe("t", 1);
        assertThat(durable.refusal("earliest", "t")).startsWith("83 a persistent session does not keep");

        assertThat(durable.ask("earliest", 2, "t", "$skipcast/cursor").codes()).containsExactly(1, 1);
        numbers(50).forEach(number -> broker.publish("chat", utf8(number), Qos.AT_LEAST_ONCE));
        List<Reply> window = Stream.generate(() -> durable.client.expect(PacketType.PUBLISH))
                .limit(2)
                .toList();
        durable.client.ping();
        window.forEach(message -> durable.client.ack(PacketType.PUBACK, message.packetId()));
        durable.messages.addAll(window);
        durable.take(300 + 50 + 1 - 2);
        assertThat(durable.payloads("t")).isEqualTo(numbers(300));
        assertThat(durable.payloads("chat")).isEqualTo(numbers(50));

        durable.client.disconnect();
        rig.sendNumbers(topic, 1, 300, 301);
        rig.awaitCommitted(topic, 1, 301);
        broker.publish("chat", utf8("kept"), Qos.AT_LEAST_ONCE);
        assertThat(Replayer.on(rig, broker, hello).take(1)).containsExactly("chat=kept");
    }

    @Test
    void aSubscriptionThatIsReplacedOrEndedSendsNothingAfterTheAnswer(Rig rig) throws Exception {
        String topic = rig.topic(1);
        rig.sendNumbers(topic, 1, 0, 100);
        Broker broker = rig.start("in.from=" + topic, "in.to=t", "in.replay=1h");
        Replayer replayer = Replayer.on(rig, broker, Replayer.hello().with(Property.RECEIVE_MAXIMUM, 1));
        Reply first = replayer.from("earliest", "t").client.expect(PacketType.PUBLISH);

        replayer.from("earliest", "t").client.ack(PacketType.PUBACK, first.packetId());
        Reply again = replayer.client.expect(PacketType.PUBLISH);
        assertThat(again.text()).isEqualTo("0");
        assertThat(replayer.client.unsubscribe("$with/from=earliest/t", "t")).containsExactly(0, 0x11);
        replayer.client.ack(PacketType.PUBACK, again.packetId()).ping();
    }

    @Test
    void aCursorGrantsNothingAndOneUserCannotTakeEveryReplay(Rig rig, @TempDir Path directory) throws Exception {
        String topic = rig.topic(1);
        Path acl = Files.writeString(directory.resolve("acl"), "user ann\ntopic read k/#\ntopic deny k/secret\n");
        Broker broker = rig.own(rig.builder("in.from=" + topic, "in.to=k/${key}", "in.replay=1h")
                .plugin(new AnyUser())
                .set("auth.acl-file", acl.toString())
                .set("limits.per-user.replays", "1")
                .set("limits.client-queue", "64KiB")
                .start());
        Packets.Hello stalls = Replayer.hello().login("ann", "").with(Property.RECEIVE_MAXIMUM, 1);
        String start = Replayer.on(rig, broker, stalls).from("now", "k/#").cursor;
        rig.send(topic, "secret", "hidden");
        for (String number : numbers(20)) {
            rig.send(topic, "open", number + " ".repeat(4_000));
        }

        Replayer ann = Replayer.on(rig, broker, stalls).from(start, "k/#");
        assertThat(ann.take(1).get(0)).startsWith("k/open=0");
        assertThat(Replayer.on(rig, broker, Replayer.hello().login("ann", "")).refusal(start, "k/open"))
                .startsWith("97 ")
                .contains("limits.per-user.replays");
        assertThat(Replayer.on(rig, broker, Replayer.hello().login("bob", "")).refusal(start, "k/open"))
                .isEqualTo("87 null");
    }

    /** All of a message but its cursor and its packet id. */
    private static String describe(Reply message) {
        List<Object> properties = message.all(Property.USER_PROPERTY);
        return List.of(message.topic(), message.text(), message.flags(), properties.subList(1, properties.size()))
                .toString();
    }

    private static Future<?> inBackground(Callable<Boolean> task) {
        FutureTask<Boolean> future = new FutureTask<>(task);
        new Thread(future).start();
        return future;
    }

    private static final class AnyUser implements Authenticator {
        @Override
        public String name() {
            return "any-user";
        }

        @Override
        public CompletionStage<Verdict> authenticate(Credentials credentials) {
            return CompletableFuture.completedFuture(
                    Verdict.allow(credentials.username().orElseThrow()));
        }
    }
}
