package io.skipcast.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.client.Congestion;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.routing.RoutingOptions;
import io.skipcast.node.rpc.Lane;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One broker's trouble delays only the publishers that need it. Times are the simulator's. */
class ContainmentTest {
    private static final int TROUBLE_MILLIS = 4_500;
    private static final int BYSTANDER_MILLIS = 200;

    private World world;

    /** It publishes every 10 ms, and notes how long each acknowledgement takes. */
    private final class Probe {
        final Device device;
        final List<Long> waits = new ArrayList<>();
        int unanswered;

        Probe(String clientId, String topic, int qos, boolean retain, int payloadBytes) {
            device = new Device(world, clientId, qos == 2).connect(world.broker(0));
            publish(InternalMessage.of(topic, new byte[payloadBytes], qos, retain));
        }

        private void publish(InternalMessage message) {
            long sentAtMillis = world.scheduler.millis();
            unanswered++;
            device.publish(message.qos(), () -> message, outcome -> {
                assertThat(outcome).isEqualTo(PublishOutcome.ACCEPTED);
                unanswered--;
                waits.add(world.scheduler.millis() - sentAtMillis);
            });
            world.scheduler.after(10, () -> publish(message));
        }

        boolean keptGoing() {
            return unanswered <= BYSTANDER_MILLIS / 10 && waits.stream().allMatch(wait -> wait < BYSTANDER_MILLIS);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aFrozenBrokerDelaysNobodyWhoseSubscribersAreElsewhere(int subscribersBroker) {
        start(3);
        subscribe("needy", 2, false);
        subscribe("other", subscribersBroker, false);
        Probe needy = new Probe("needy", "needy", 1, false, 100);
        Probe bystander = new Probe("bystander", "other", 1, false, 100);

        freeze(2);

        assertThat(needy.keptGoing()).isFalse();
        assertThat(bystander.keptGoing()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aLookupGoesRoundAFrozenBrokerUnlessThatMayHaveASubscriber(int victim) {
        start(3);
        List<Device> subscribers = IntStream.range(0, 30)
                .mapToObj(i -> subscribe("t/" + i + (i % 2 == 0 ? "" : "/#"), i % 3, false))
                .toList();
        Device[] publishers = IntStream.range(0, 30)
                .mapToObj(i -> new Device(world, "p" + i, false).connect(world.broker(0)))
                .toArray(Device[]::new);
        world.broker(victim).freeze(3_000);

        List<WeakReference<byte[]>> payloads = new ArrayList<>();
        IntStream.range(0, 30).forEach(i -> {
            byte[] payload = new byte[1];
            payloads.add(new WeakReference<>(payload));
            publishers[i].post(InternalMessage.of("t/" + i, payload, 1, false));
        });
        world.scheduler.runFor(BYSTANDER_MILLIS);

        IntStream.range(0, 30)
                .forEach(i ->
                        assertThat(publishers[i].idle()).as("publisher " + i).isEqualTo(i % 3 != victim));
        // The lookup is still open at the frozen broker, and keeps only the messages that wait for it.
        System.gc();
        assertThat(payloads).filteredOn(payload -> payload.get() != null).hasSize(10);
        world.scheduler.runFor(4_000);
        assertThat(subscribers).allMatch(subscriber -> subscriber.inbox.size() == 1);
    }

    @Test
    void publishersThatFillTheWindowArePausedAlone() {
        world = new World(1);
        world.options = world.options.withRouting(new RoutingOptions(2, 1 << 20, 400_000, 0));
        world.grow(3);
        subscribe("needy", 2, false);
        subscribe("other", 1, false);
        // Their shares of the window add up to two and a half of it.
        IntStream.range(0, 40).forEach(i -> new Probe("needy" + i, "needy", 1, false, 1_000));
        Probe bystander = new Probe("bystander", "other", 1, false, 100);

        freeze(2);

        assertThat(world.broker(0).congestion).isEqualTo(Congestion.HIGH);
        assertThat(bystander.keptGoing()).isTrue();
    }

    @Test
    void aFrozenRelayDoesNotHoldUpTheBrokersBehindIt() {
        start(5);
        IntStream.range(1, 5).forEach(broker -> subscribe("needy", broker, false));
        subscribe("other", 2, false);
        new Probe("needy", "needy", 1, false, 100);
        Probe bystander = new Probe("bystander", "other", 1, false, 100);

        freeze(1);

        assertThat(bystander.keptGoing()).isTrue();
    }

    @Test
    void aHungDiskDoesNotDelayItsOwnBrokersCleanSubscribers() {
        start(3);
        subscribe("needy", 2, true);
        subscribe("other", 2, false);
        Probe needy = new Probe("needy", "needy", 1, false, 100);
        Probe bystander = new Probe("bystander", "other", 1, false, 100);
        world.scheduler.runFor(500);

        world.machines.get(2).disk.hungUntilMillis = Long.MAX_VALUE / 1_000_000;
        world.scheduler.runFor(TROUBLE_MILLIS);

        assertThat(needy.keptGoing()).isFalse();
        assertThat(bystander.keptGoing()).isTrue();
    }

    /** Of the two other brokers, one is the standby of this one's sessions. Retained topics are spread over all three. */
    @Test
    void writesWaitOnlyForTheirOwnStandby() {
        List<Boolean> storedKeptGoing = new ArrayList<>();
        for (int victim = 1; victim <= 2; victim++) {
            start(3);
            subscribe("needy", victim, false);
            subscribe("other", 0, true);
            List<Probe> retaining = IntStream.range(0, 24)
                    .mapToObj(i -> new Probe("retaining" + i, "state" + i, 1, true, 10))
                    .toList();
            new Probe("needy", "needy", 2, false, 10);
            Probe stored = new Probe("stored", "other", 2, false, 10);

            freeze(victim);

            assertThat(retaining).extracting(Probe::keptGoing).contains(true, false);
            storedKeptGoing.add(stored.keptGoing());
        }
        assertThat(storedKeptGoing).containsExactlyInAnyOrder(true, false);
    }

    @Test
    void theLastLiveValueIsTheRetainedOneThoughItsPublisherWasHeldUp() {
        start(3);
        Device subscriber = subscribe("state", 0, false);
        Device held = new Device(world, "held", false).connect(world.broker(0));
        Device free = new Device(world, "free", false).connect(world.broker(0));
        IntStream.range(0, 3).forEach(i -> free.publish("state", "warm"));
        // A cold topic's lookup needs the control lanes, and a retained write does not.
        world.machines.forEach(to -> world.links.cut(world.machines.get(0), to, Lane.CONTROL, 250));
        IntStream.range(0, 20).forEach(i -> held.post(InternalMessage.of("cold" + i, new byte[1], 1, false)));
        held.post(InternalMessage.of("state", "first".getBytes(UTF_8), 1, true));
        world.scheduler.runFor(50);
        free.post(InternalMessage.of("state", "second".getBytes(UTF_8), 1, true));
        world.scheduler.runFor(2_000);

        assertThat(subscriber.inbox).endsWith("first", "second");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9})
    void aQos2MessageThatAFailingDiskRefusesComesOnceAfterTheFailover(int failsAfterMillis) {
        start(3);
        new Device(world, "near", true).connect(world.broker(0)).subscribe("t", 2);
        Device far = new Device(world, "far", false).connect(world.broker(1)).subscribe("t", 2);
        Device publisher = new Device(world, "publisher", true).connect(world.broker(0));
        IntStream.range(0, 3).forEach(i -> publisher.publish("t", "routes"));
        world.replicate().scheduler.runFor(500);

        List<PublishOutcome> outcomes = new ArrayList<>();
        publisher.publish(2, () -> InternalMessage.of("t", new byte[] {'m'}, 2, false), outcomes::add);
        world.scheduler.runFor(failsAfterMillis);
        world.machines.get(0).disk.full = true;
        world.await("the broker to leave", () -> world.lives().size() == 2).converge();
        publisher.connect(world.broker(1));
        world.await("the answer", publisher::idle).scheduler.runFor(500);

        int atLeast = outcomes.contains(PublishOutcome.ACCEPTED) ? 1 : 0;
        assertThat(far.inbox).filteredOn("m"::equals).hasSizeBetween(atLeast, 1);
    }

    @Test
    void aClientThatMissedTheRefusalOfAQos2MessageGetsItWhenItSendsAgain() {
        start(5);
        Device publisher = new Device(world, "publisher", true).connect(world.broker(0));
        Device clean =
                new Device(world, "clean", false).connect(world.broker(0)).subscribe("t", 2);
        new Device(world, "stored", true).connect(world.broker(3)).subscribe("t", 2);
        world.replicate();
        List<PublishOutcome> outcomes = new ArrayList<>();

        world.machines.get(3).disk.full = true;
        publisher.publish(2, () -> InternalMessage.of("t", new byte[] {'m'}, 2, false), outcomes::add);
        publisher.disconnect(false);
        world.scheduler.runFor(1_000);
        world.machines.get(3).disk.full = false;
        world.scheduler.runFor(2_000);
        publisher.connect(world.broker(1));
        world.await("the answer", publisher::idle);
        outcomes.add(publisher.publish(InternalMessage.of("t", new byte[] {'n'}, 2, false)));
        world.scheduler.runFor(500);

        assertThat(clean.inbox).containsExactly("m", "n");
        assertThat(outcomes).containsExactly(PublishOutcome.STORAGE_FULL, PublishOutcome.ACCEPTED);
    }

    @Test
    void aJoinWaitsForAHungDiskAndTheClusterDoesNot() {
        start(3);
        subscribe("other", 1, false);
        Probe bystander = new Probe("bystander", "other", 1, false, 100);
        world.machines.get(2).disk.hungUntilMillis = world.scheduler.millis() + 8_000;
        world.scheduler.runFor(2_000);

        world.start(world.addMachine("joiner"));
        world.scheduler.runFor(TROUBLE_MILLIS);

        assertThat(bystander.keptGoing()).isTrue();
        world.converge();
    }

    @Test
    void aMemberThatKeepsAViewWaitingStartsAgain() {
        start(3);
        Machine joiner = world.addMachine("joiner");
        world.machines.forEach(to -> world.links.cut(joiner, to, Lane.REPLICATION, 600_000));
        List<String> log = new ArrayList<>();
        world.transcript = log::add;
        world.start(joiner);

        world.await("an eviction", () -> log.stream().anyMatch(line -> line.contains("waiting for too long")));

        assertThat(world.scheduler.millis()).isBetween(60_000L, 80_000L);
    }

    @Test
    void aBrokerLeavesWhenItsDiskStopsAnsweringReads() {
        start(3);
        world.scheduler.runFor(5_000);
        SimulatedBroker hung = world.broker(2);
        hung.machine.disk.hungUntilMillis = Long.MAX_VALUE / 1_000_000;

        world.await("it to leave", () -> hung.refusal != null).converge();

        assertThat(hung.refusal).contains("read from it");
    }

    private void start(int brokers) {
        world = new World(1).grow(brokers).replicate();
    }

    private Device subscribe(String topic, int broker, boolean persistent) {
        return new Device(world, topic + "-subscriber" + broker, persistent)
                .connect(world.broker(broker))
                .subscribe(topic, 1);
    }

    private void freeze(int broker) {
        world.scheduler.runFor(500);
        long view = world.broker(0).status.view();
        world.broker(broker).freeze(60_000);
        world.scheduler.runFor(TROUBLE_MILLIS);
        assertThat(world.broker(0).status.view()).isEqualTo(view);
    }
}
