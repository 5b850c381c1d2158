package io.skipcast.broker.internal.mqtt.transport;

import static io.skipcast.broker.internal.mqtt.codec.Packets.hello;
import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static io.skipcast.broker.internal.mqtt.transport.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.PacketWriter;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.node.client.Congestion;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.client.NumberedRun;
import io.skipcast.node.client.PacketIds;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Order and back-pressure between the sockets and the core. */
class FlowTest {
    private final Rig rig = new Rig();

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void messagesOfAnySizeReachEveryKindOfSubscriberIntactAtAnySplitOfTheStream() {
        List<RawClient> subscribers = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            subscribers.add(
                    rig.open().connect(hello(Version.values()[i % 3], "s" + i)).subscribe("t", i % 2));
        }
        RawClient publisher = rig.connect("p");
        for (long seed = 0; seed < 12; seed++) {
            Random random = new Random(seed);
            List<byte[]> payloads = new ArrayList<>();
            PacketWriter stream = new PacketWriter(1024);
            for (int i = 1; i <= 20; i++) {
                byte[] payload = new byte[random.nextInt(1 << random.nextInt(18))];
                random.nextBytes(payload);
                payloads.add(payload);
                stream.writeBytes(post("t", payload).qos(1).bytes(Version.MQTT_5, i));
            }
            for (int at = 0; at < stream.size(); ) {
                int end = Math.min(stream.size(), at + 1 + random.nextInt(1 << random.nextInt(18)));
                publisher.send(Arrays.copyOfRange(stream.array(), at, end));
                at = end;
            }
            for (int i = 1; i <= payloads.size(); i++) {
                publisher.expectSuccess(PacketType.PUBACK, i);
                for (RawClient subscriber : subscribers) {
                    assertThat(subscriber.receive().body()).as("seed %d", seed).isEqualTo(payloads.get(i - 1));
                }
            }
        }
        rig.awaitCount(Count.MESSAGES_DELIVERED, 12 * 20 * 6);
    }

    @Test
    void connectionsAreSpreadOverTheLoops() {
        IntStream.range(0, 4).forEach(i -> rig.connect("c" + i));

        assertThat(rig.clients.values().stream()
                        .map(client -> ((NodeHandoff) client).loop())
                        .distinct())
                .hasSize(2);
    }

    @Test
    void packetsSentBehindConnectAreHandledEvenIfTheClientHasGone() {
        RawClient client = rig.open();
        client.greet(hello(Version.MQTT_5, "c"), post("t", "x").bytes(Version.MQTT_5, 0), Packets.DISCONNECT)
                .close();

        eventually(() -> assertThat(rig.calls).containsExactly("publish x", "disconnected"));
    }

    @Test
    void congestionPausesPublishersPastTheirKeepAliveButNotSubscribers() {
        rig.node.run(() -> rig.transport.congested(Congestion.FULL)).await();
        int packetId = 7;

        RawClient publisher = rig.open()
                .greet(
                        hello(Version.MQTT_5, "p").keepAlive(1),
                        post("t", "x").qos(1).bytes(Version.MQTT_5, packetId));
        publisher.expect(PacketType.CONNACK);
        rig.awaitCount(Count.READS_PAUSED, 1);
        RawClient subscriber = rig.connect("s").subscribe("t", 0).ping();
        rig.open().connect(hello(Version.MQTT_5, "idle").keepAlive(1)).expectDisconnect(Reason.KEEP_ALIVE_TIMEOUT);
        assertThat(rig.calls).doesNotContain("publish x");

        rig.transport.congested(Congestion.NONE);
        publisher.expectSuccess(PacketType.PUBACK, packetId);
        assertThat(subscriber.receive().text()).isEqualTo("x");
    }

    @Test
    void aBusyCorePausesAFloodAndLosesNothingOfIt() {
        RawClient publisher = connectOffCore();
        CompletableFuture<Void> coreFree = new CompletableFuture<>();
        rig.node.execute(coreFree::join);
        byte[] packet = post("t", new byte[100_000]).bytes(Version.MQTT_5, 0);

        CompletableFuture<Void> flood = CompletableFuture.runAsync(
                () -> IntStream.range(0, 300).forEach(i -> publisher.send(packet)), task -> new Thread(task).start());
        try {
            rig.awaitCount(Count.READS_PAUSED, 1);
            assertThat(rig.stats.get(Count.BYTES_RECEIVED)).isLessThan(2L * ConnectionLoop.HANDOFF_BYTES);
        } finally {
            coreFree.complete(null);
        }

        flood.join();
        rig.awaitCount(Count.MESSAGES_RECEIVED, 300);
    }

    @Test
    void aLoopThatFallsBehindIsReportedUntilItCatchesUp() {
        RawClient subscriber = connectOffCore();
        List<Boolean> reports = new CopyOnWriteArrayList<>();
        rig.transport.onBackedUp(reports::add);
        NodeHandoff link = (NodeHandoff) rig.clients.get("off-core");
        CompletableFuture<Void> loopFree = new CompletableFuture<>();
        link.loop().loop().execute(loopFree::join);

        rig.node.execute(() ->
                link.deliver(InternalMessage.of("t", new byte[5 << 20], 0, false), DeliveryOptions.of(0, false, 0)));
        try {
            eventually(() -> assertThat(reports).containsExactly(true));
        } finally {
            loopFree.complete(null);
        }

        assertThat(subscriber.receive().body()).hasSize(5 << 20);
        eventually(() -> assertThat(reports).containsExactly(true, false));
    }

    @Test
    void aSubscriberThatDoesNotReadLosesItsOldestAndDelaysNobody() {
        RawClient slow = rig.connect("slow").subscribe("t", 0);
        RawClient quick = rig.connect("quick").subscribe("t", 0);
        RawClient publisher = rig.connect("p");
        int sent = 0;
        while (rig.stats.get(Drop.CLIENT_QUEUE_FULL) == 0) {
            publisher.publish(post("t", ++sent + " ".repeat(60_000)));
            assertThat(quick.receive().text()).startsWith(sent + " ");
        }
        publisher.publish(post("t", "end").qos(1));

        assertThat(rig.transport.slowestClients(5).await()).singleElement().satisfies(worst -> {
            assertThat(worst.clientId()).isEqualTo("slow");
            assertThat(worst.queuedBytes()).isBetween(900_000L, 1L << 20);
        });
        List<Integer> got = slow.receiveUntil("end").stream()
                .map(String::strip)
                .map(Integer::valueOf)
                .toList();
        assertThat(got).isSorted().endsWith(sent).hasSize(sent - (int) rig.stats.get(Drop.CLIENT_QUEUE_FULL));
        assertThat(rig.queues.usedBytes()).isZero();
    }

    @Test
    void storedAndOtherMessagesKeepTheirOrderThroughAFullSocket() {
        RawClient subscriber = rig.connect("stored");
        ConnectedClient client = rig.clients.get("stored");
        rig.node.execute(() -> {
            for (int id = 1; id <= 100; id++) {
                client.deliverStored(
                        InternalMessage.of("t", new byte[200_000], 1, false),
                        DeliveryOptions.of(1, false, 0),
                        id,
                        id == 99);
                client.deliver(
                        InternalMessage.of("t", ("" + id).getBytes(UTF_8), 0, false), DeliveryOptions.of(1, false, 0));
            }
        });
        eventually(() -> assertThat(rig.transport.slowestClients(1).await()).hasSize(1));

        subscriber.ack(PacketType.PUBACK, 100).ack(PacketType.PUBACK, 1);
        eventually(() -> assertThat(rig.calls).as("100 has not been sent").containsExactly("completed 1"));

        for (int id = 1; id <= 100; id++) {
            assertThat(subscriber.expectSuccess(PacketType.PUBLISH, id).duplicate())
                    .isEqualTo(id == 99);
            assertThat(subscriber.receive().text()).isEqualTo("" + id);
        }
    }

    @Test
    void runsReachEachClientUnderItsOwnIdsAndAllItsAcknowledgementsComeBeforeItsEnd() {
        RawClient first = rig.connect("stored");
        RawClient second = rig.connect("stored2");
        List<InternalMessage> run = Stream.of("a", "b".repeat(20_000), "c")
                .map(text -> InternalMessage.of("t", text.getBytes(UTF_8), 1, false))
                .toList();
        rig.node.execute(() -> {
            rig.clients
                    .get("stored")
                    .deliverRun(new NumberedRun(run, 0, 3, PacketIds.MAX), DeliveryOptions.of(1, false, 0));
            rig.clients.get("stored2").deliverRun(new NumberedRun(run, 1, 3, 7), DeliveryOptions.of(1, false, 0));
            rig.clients.get("stored2").deliverRun(new NumberedRun(run, 0, 3, 9), DeliveryOptions.of(1, false, 0));
        });

        for (int i = 0; i < 3; i++) {
            assertThat(first.expectSuccess(PacketType.PUBLISH, PacketIds.after(PacketIds.MAX, i))
                            .text())
                    .isEqualTo(new String(run.get(i).payload(), UTF_8));
        }
        for (int i = 0; i < 5; i++) {
            assertThat(second.expectSuccess(PacketType.PUBLISH, 7 + i).text())
                    .isEqualTo(new String(run.get((i + 1) % 3).payload(), UTF_8));
        }
        first.send(Packets.hex("4002ffff" + "40020001" + "40020009" + "40020002" + "e000"));

        eventually(() -> assertThat(rig.calls)
                .hasSize(5)
                .startsWith("completed 65535", "completed 1", "completed 9", "completed 2"));
    }

    @Test
    void aSocketThatHasEmptiedNoLongerCountsAgainstTheOthers() {
        RawClient client = rig.connect("c");
        InternalMessage large = InternalMessage.of("t", new byte[16 << 20], 0, false);
        rig.node.execute(() -> rig.clients.get("c").deliver(large, DeliveryOptions.of(0, false, 0)));
        rig.awaitCount(Count.MESSAGES_DELIVERED, 1);
        client.send(Packets.hex("c000"));
        eventually(() -> assertThat(rig.transport.socketBytes).hasValueGreaterThan(large.payload().length));

        client.receive();

        eventually(() -> assertThat(rig.transport.socketBytes).hasValue(0));
    }

    @Test
    void aClientThatNeverReadsItsAnswersIsDisconnected() {
        RawClient client = rig.connect("c");
        InternalMessage large = InternalMessage.of("t", new byte[16 << 20], 0, false);
        rig.node.execute(() -> rig.clients.get("c").deliver(large, DeliveryOptions.of(0, false, 0)));
        rig.awaitCount(Count.MESSAGES_DELIVERED, 1);

        client.send(Packets.hex("c000".repeat(10_000)));

        rig.awaitCount(Count.SLOW_CLIENTS_DISCONNECTED, 1);
        eventually(() -> assertThat(rig.calls).containsExactly("vanished"));
    }

    @Test
    void packetIdsGoRoundOneThatIsNeverAcknowledged() {
        InFlight inFlight = new InFlight(false);
        int stuck = inFlight.take(2);
        for (int i = 0; i < 1000; i++) {
            int packetId = inFlight.take(1);
            assertThat(packetId).isNotEqualTo(stuck);
            inFlight.free(packetId);
        }

        Set<Integer> rest =
                IntStream.range(1, 0xFFFF).mapToObj(i -> inFlight.take(1)).collect(Collectors.toSet());
        assertThat(rest).hasSize(0xFFFE).allMatch(id -> id > stuck && id <= 0xFFFF);
    }

    @Test
    void fullStorageIsAReasonCodeInMqtt5AndADisconnectBefore() {
        rig.outcome = PublishOutcome.STORAGE_FULL;
        RawClient modern = rig.connect("modern");
        RawClient old = rig.open().connect(hello(Version.MQTT_3_1_1, "old"));

        modern.post(post("t", "x").qos(1));
        modern.post(post("t", "x").qos(2));
        old.post(post("t", "x").qos(1));

        assertThat(modern.expect(PacketType.PUBACK).code()).isEqualTo(0x97);
        assertThat(modern.expect(PacketType.PUBREC).code()).isEqualTo(0x97);
        old.expectClosed();
    }

    @Test
    void closingTellsTheClientsAndTheCore() {
        RawClient first = rig.connect("a");
        RawClient second = rig.connect("b");

        rig.transport.stopAccepting();
        assertThat(rig.open().attempt(hello(Version.MQTT_5, "late")).code()).isEqualTo(0x88);
        rig.transport.close().await();

        first.expectDisconnect(Reason.SERVER_SHUTTING_DOWN);
        second.expectDisconnect(Reason.SERVER_SHUTTING_DOWN);
        assertThat(rig.calls).containsExactly("vanished", "vanished");
        assertThat(rig.transport.connections()).isZero();
    }

    private RawClient connectOffCore() {
        while (true) {
            RawClient client = rig.connect("off-core");
            if (((NodeHandoff) rig.clients.get("off-core")).loop().loop() != rig.node) {
                return client;
            }
        }
    }
}
