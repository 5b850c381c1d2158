package io.skipcast.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.client.AckKind;
import io.skipcast.node.client.PacketIds;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.OfflineRights;
import io.skipcast.node.model.RoutedMessage;
import io.skipcast.node.stats.Drop;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Persistent sessions that are caught up take a burst in one step, and keep every promise that a lone one has. */
class AudiencesTest {
    private final World world = new World(7);
    private int published;

    @BeforeEach
    void start() {
        world.grow(2).replicate();
    }

    @Test
    void aBurstIsOneCallForEachSessionAndItsAcknowledgementsEmptyTheBacklog() {
        List<Device> crowd = crowd(6, 200, "t");

        List<String> sent = burst(100, i -> message("t", 1));

        awaitAll(crowd, sent);
        assertThat(crowd)
                .allSatisfy(device -> assertThat(device.connection.runs).isOne());
        world.scheduler.runFor(500);
        assertThat(world.broker(0).node.clients("", 10))
                .allSatisfy(client -> assertThat(client.queuedMessages()).isZero());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 200})
    void sharedAndPersonalTopicsKeepTheirOrderAtEveryQos(int receiveMaximum) {
        List<Device> crowd = crowd(5, receiveMaximum, "a");
        crowd.forEach(device -> device.subscribe("b", 2));
        crowd.get(0).subscribe("own", 1);
        List<String> topics = List.of("a", "a", "a", "b", "b", "own");

        List<String> sent = burst(120, i -> message(world.scheduler.pick(topics), i % 40 == 39 ? 2 : 1));

        awaitAll(crowd.subList(0, 1), sent);
        awaitAll(
                crowd.subList(1, 5),
                sent.stream().filter(text -> !text.startsWith("own")).toList());
    }

    @Test
    void aLargeMessageHasARunToItself() {
        List<Device> crowd = crowd(4, 200, "t");

        List<String> sent = burst(5, i -> message("t", 1, " ".repeat(i == 2 ? 16 << 10 : 0)));

        awaitAll(crowd, sent);
        assertThat(crowd)
                .allSatisfy(device -> assertThat(device.connection.runs).isEqualTo(3));
    }

    @Test
    void aPersonalMessageDoesNotOvertakeAnOpenRun() {
        List<Device> crowd = crowd(4, 200, "t");
        crowd.get(0).subscribe("own", 1);

        List<String> sent = burst(9, i -> message(i % 3 == 2 ? "own" : "t", 1));

        awaitAll(crowd.subList(0, 1), sent);
    }

    @Test
    void aTakeoverRepeatsOnlyWhatWasNotAcknowledgedUnderItsOwnPacketId() {
        List<Device> crowd = crowd(4, 200, "t");
        Device device = crowd.get(0);
        device.stalled = true;
        List<String> sent = burst(6, i -> message("t", 1));
        awaitAll(crowd, sent);
        device.connection.send(core -> core.storedPubacks(1, 2));
        device.connection.send(core -> core.storedPubacks(4, 1));
        world.scheduler.runFor(10);
        device.inbox.clear();
        device.packetIds.clear();
        device.stalled = false;

        device.connect(world.broker(0));

        awaitAll(List.of(device), List.of(sent.get(2), sent.get(4), sent.get(5)));
        assertThat(device.packetIds).containsExactly(3, 5, 6);
    }

    @Test
    void packetIdsGoRoundButNotPastOneThatIsInUse() {
        List<Device> crowd = crowd(4, 200, "t");
        crowd.subList(2, 4).forEach(device -> device.unsubscribe(Filter.parse("t")));
        Device forgetful = crowd.get(0);
        forgetful.stalled = true;
        List<String> sent = new ArrayList<>(burst(1, i -> message("t", 1)));
        world.await("the first", () -> forgetful.inbox.size() == 1);
        forgetful.stalled = false;

        sent.addAll(burst(PacketIds.MAX + 10, i -> message("t", 1)));

        awaitAll(crowd.subList(1, 2), sent);
        assertThat(crowd.get(1).packetIds.subList(PacketIds.MAX - 1, PacketIds.MAX + 2))
                .containsExactly(PacketIds.MAX, 1, 2);
        awaitAll(List.of(forgetful), sent.subList(0, PacketIds.MAX));
        forgetful.connection.send(core -> core.storedAcknowledged(AckKind.PUBACK, 1));
        awaitAll(List.of(forgetful), sent);
    }

    @Test
    void aStalledMemberLagsAloneAndItsMemoryIsGivenBack() {
        List<Device> crowd = crowd(4, 20, "t");
        Device slow = crowd.get(0);
        slow.stalled = true;

        List<String> sent = burst(600, i -> message("t", 1, " ".repeat(10_000)));

        awaitAll(crowd.subList(1, 4), sent);
        assertThat(slow.inbox).hasSize(20);
        assertThat(world.broker(0).queues.usedBytes()).isBetween(1L, 5L << 20);
        slow.stalled = false;
        slow.connection.send(core -> core.storedPubacks(1, 20));
        awaitAll(crowd, sent);
        assertThat(world.broker(0).queues.usedBytes()).isZero();
    }

    @Test
    void whatAMemberMayNotReadOrHasExpiredTakesNoPacketId() {
        List<Device> crowd = crowd(4, 1, "t/#");
        world.rights = new OfflineRights() {
            @Override
            public boolean mayRead(String clientId, String user, String topic) {
                return !(clientId.equals("s0") && topic.equals("t/secret"));
            }
        };
        crowd.forEach(device -> device.stalled = true);
        long soon = world.scheduler.epochMillis() + 100;
        List<String> topics = List.of("t/a", "t/secret", "t/brief", "t/b");
        List<String> sent =
                burst(4, i -> message(topics.get(i), 1).expiringAt(i == 2 ? soon : InternalMessage.NEVER_EXPIRES));
        world.scheduler.runFor(200);

        for (Device device : crowd) {
            device.stalled = false;
            device.connection.acknowledge(1);
        }

        awaitAll(crowd.subList(0, 1), List.of(sent.get(0), sent.get(3)));
        awaitAll(crowd.subList(1, 4), List.of(sent.get(0), sent.get(1), sent.get(3)));
        assertThat(crowd.get(0).packetIds).containsExactly(1, 2);
        assertThat(world.total(Drop.EXPIRED)).isEqualTo(4);
    }

    private List<Device> crowd(int size, int receiveMaximum, String filter) {
        return IntStream.range(0, size)
                .mapToObj(i -> {
                    Device device = new Device(world, "s" + i, true);
                    device.receiveMaximum = receiveMaximum;
                    return device.connect(world.broker(0)).subscribe(filter, 1);
                })
                .toList();
    }

    private InternalMessage message(String topic, int qos) {
        return message(topic, qos, "");
    }

    private InternalMessage message(String topic, int qos, String padding) {
        return InternalMessage.of(topic, (topic + published++ + padding).getBytes(UTF_8), qos, false);
    }

    /** Publishes them all in one turn of the subscribers' broker, and returns their payloads. */
    private List<String> burst(int count, IntFunction<InternalMessage> maker) {
        world.scheduler.runFor(50);
        List<InternalMessage> messages =
                IntStream.range(0, count).mapToObj(maker).toList();
        SimulatedBroker broker = world.broker(0);
        broker.run(() -> messages.forEach(
                message -> broker.node.gateway().publish(this, message, RoutedMessage.NO_STREAM, outcome -> {})));
        return messages.stream()
                .map(message -> new String(message.payload(), UTF_8))
                .toList();
    }

    private void awaitAll(List<Device> devices, List<String> expected) {
        world.await("the messages", () -> devices.stream().allMatch(device -> device.inbox.size() >= expected.size()));
        world.scheduler.runFor(50);
        devices.forEach(device -> assertThat(device.inbox).isEqualTo(expected));
    }
}
