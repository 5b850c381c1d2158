package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.skipcast.node.membership.ClusterOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.SubscribeOptions;
import io.skipcast.node.model.Will;
import io.skipcast.node.stats.Count;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What outlives a connection, and a broker. */
class SessionsTest {
    private final World world = new World(3);

    @Test
    void ofTwoConnectionsThatRaceForAClientIdOneIsLeft() {
        world.grow(3);
        new Device(world, "c", true).connect(world.broker(0)).subscribe("t", 1);
        List<Device> racers = List.of(new Device(world, "c", true), new Device(world, "c", true));

        racers.get(0).dial(world.broker(1));
        racers.get(1).dial(world.broker(2));
        world.scheduler.runFor(1_000);
        publisher().publish("t", "m");
        world.scheduler.runFor(100);

        assertThat(racers)
                .filteredOn(Device::online)
                .singleElement()
                .matches(winner -> winner.inbox.equals(List.of("m")));
        assertThat(world.lives())
                .flatMap(life -> life.node.clients("", 9))
                .filteredOn("clientId", "c")
                .hasSize(1);
    }

    @Test
    void anotherUserCannotTakeASessionOver() {
        world.grow(2);
        Device owner = new Device(world, "c", true);
        owner.user = "ada";
        Device intruder = new Device(world, "c", false);
        intruder.user = "eve";

        owner.connect(world.broker(0));
        intruder.connect(world.broker(1));

        assertThat(intruder.dismissal()).isEqualTo(DisconnectReason.NOT_OWNER);
        assertThat(owner.online()).isTrue();
    }

    @Test
    void whatWasDeletedWhileABrokerWasDownStaysDeleted() {
        world.grow(3);
        Device client = new Device(world, "c", true).connect(world.broker(2)).subscribe("t", 1);
        Device publisher = publisher();
        IntStream.range(0, 20).forEach(i -> publisher.publish(retained("r/" + i, "old")));
        world.broker(2).kill();
        world.converge();
        new Device(world, "c", false).connect(world.broker(0)).disconnect(true);
        IntStream.range(0, 20).forEach(i -> publisher.publish(retained("r/" + i, "")));

        List.copyOf(world.lives()).forEach(SimulatedBroker::kill);
        world.machines.forEach(world::start);
        world.converge();

        assertThat(client.connect(world.broker(2)).sessionPresent).isFalse();
        assertThat(world.lives()).allMatch(life -> life.node.status().retainedMessages() == 0);
    }

    @Test
    void aFullDiskRefusesThePublishAndLosesNothing() {
        world.grow(2);
        Device subscriber = offlineSubscriber(1);
        Device publisher = publisher();
        publisher.publish("t", "before");

        world.machines.get(1).disk.full = true;
        assertThat(publisher.publish("t", "refused in writing")).isEqualTo(PublishOutcome.STORAGE_FULL);
        assertThat(publisher.publish("t", "refused outright")).isEqualTo(PublishOutcome.STORAGE_FULL);
        assertThat(publisher.publish("other", "needs no disk")).isEqualTo(PublishOutcome.ACCEPTED);
        world.machines.get(1).disk.full = false;
        world.scheduler.runFor(500);
        assertThat(publisher.publish("t", "after")).isEqualTo(PublishOutcome.ACCEPTED);

        assertThat(collect(subscriber)).containsSubsequence("before", "after").doesNotContain("refused outright");
    }

    @Test
    void expiredMessagesAndSessionsAreSweptWithoutTheirClient() {
        world.grow(1);
        Device subscriber = new Device(world, "c", true);
        subscriber.expirySeconds = 10;
        subscriber.connect(world.broker(0)).subscribe("t", 1).disconnect(true);
        publisher().publish(retained("t", "m").expiringAt(world.scheduler.epochMillis() + 2_000));

        world.scheduler.runFor(4_000);
        assertThat(world.broker(0).node.status().retainedMessages()).isZero();
        assertThat(world.total(Count.SESSIONS_EXPIRED)).isZero();

        world.scheduler.runFor(7_000);
        assertThat(world.total(Count.SESSIONS_EXPIRED)).isEqualTo(1);
    }

    @Test
    void survivorsPublishADelayedWillOnlyIfItsClientStaysAway() {
        world.grow(3);
        Device mourner =
                new Device(world, "mourner", false).connect(world.broker(0)).subscribe("wills", 1);
        List<Device> clients = Stream.of("gone", "back")
                .map(name -> new Device(world, name, true))
                .toList();
        for (Device client : clients) {
            client.will = serial -> new Will(
                    InternalMessage.of("wills", client.clientId.getBytes(StandardCharsets.UTF_8), 1, false),
                    5,
                    Will.UNLIMITED);
            client.connect(world.broker(2));
        }

        world.broker(2).kill();
        world.converge();
        clients.get(1).connect(world.broker(1));
        assertThat(mourner.inbox).isEmpty();
        world.scheduler.runFor(6_000);

        assertThat(mourner.inbox).containsExactly("gone");
    }

    @Test
    void aLoneBrokerComesBackFromItsDisk() {
        world.options = world.options.withCluster(new ClusterOptions(false, 1_500, 5_000, false, 1, false));
        world.grow(1);
        Device subscriber = offlineSubscriber(0);
        publisher().publish(retained("t", "m"));

        world.broker(0).kill();
        world.start(world.machines.get(0));
        world.converge();

        assertThat(collect(subscriber)).containsExactly("m");
        assertThat(new Device(world, "new", false).connect(world.broker(0)).subscribe("#", 0).inbox)
                .containsExactly("m");
    }

    @Test
    void aSharedSubscriptionBesideARetainedReadHoldsNobodyUp() {
        world.maxDelayMillis = 20;
        world.grow(3);
        Device publisher = publisher();
        publisher.publish(retained("config", "c"));
        for (int round = 0; round < 10; round++) {
            Device worker = new Device(world, "worker" + round, false).connect(world.broker(1));
            String jobs = "jobs" + round;
            worker.subscribe(SubscribeOptions.to(Filter.parse("config"), 1), () -> {});
            worker.subscribe(SubscribeOptions.to(Filter.parse("$share/g/" + jobs), 1), () -> {});
            for (int job = 0; job < 50; job++) {
                publisher.publish(1, () -> InternalMessage.of(jobs, new byte[1], 1, false), outcome -> {});
                world.scheduler.runFor(2);
            }

            assertThat(world.scheduler.runUntil(() -> worker.idle() && publisher.idle(), 5_000))
                    .isTrue();
        }
    }

    @Test
    void aBrokerWithAFullDiskLeavesRatherThanHoldUpANewView() {
        world.grow(3);
        Device subscriber = offlineSubscriber(2);
        publisher().publish("t", "m");
        SimulatedBroker full = world.broker(2);

        full.machine.disk.full = true;
        String log = Logs.during(() -> world.grow(1));

        assertThat(log)
                .contains(" left, since its disk is full, fails or hangs")
                .doesNotContain("drained");
        assertThat(full.refusal).contains("cannot write to its disk");
        assertThat(collect(subscriber)).containsExactly("m");
    }

    @Test
    void aWillNeverOvertakesWhatItsClientPublishesOnAnotherBroker() {
        world.grow(3);
        Device watcher =
                new Device(world, "watcher", false).connect(world.broker(2)).subscribe("state", 1);
        Device client = new Device(world, "c", false);
        client.will = serial -> new Will(
                InternalMessage.of("state", "offline".getBytes(StandardCharsets.UTF_8), 1, false), 0, Will.UNLIMITED);
        client.connect(world.broker(0));

        world.links.cut(world.machines.get(0), world.machines.get(2), 600);
        client.connect(world.broker(1)).publish("state", "online");
        world.scheduler.runFor(2_000);

        assertThat(watcher.inbox).containsExactly("offline", "online");
    }

    @Test
    void aNodeThatThrowsStartsAgainFromItsDisk() {
        world.grow(3);
        Device subscriber = offlineSubscriber(2);
        publisher().publish("t", "m");
        SimulatedBroker failing = world.broker(2);

        assertThatIllegalStateException()
                .isThrownBy(() -> failing.node.run(() -> {
                    throw new IllegalStateException("a fault");
                }));
        world.await("its return", () -> !failing.alive && world.lives().size() == 3)
                .converge();

        assertThat(collect(subscriber)).containsExactly("m");
    }

    private Device publisher() {
        return new Device(world, "publisher", false).connect(world.broker(0));
    }

    private Device offlineSubscriber(int broker) {
        Device subscriber = new Device(world, "subscriber", true)
                .connect(world.broker(broker))
                .subscribe("t", 1);
        subscriber.disconnect(true);
        world.scheduler.runFor(100);
        return subscriber;
    }

    private List<String> collect(Device subscriber) {
        subscriber.connect(world.broker(0));
        world.scheduler.runFor(500);
        return subscriber.inbox;
    }

    private static InternalMessage retained(String topic, String payload) {
        return InternalMessage.of(topic, payload.getBytes(StandardCharsets.UTF_8), 1, true);
    }
}
