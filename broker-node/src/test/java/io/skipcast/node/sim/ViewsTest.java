package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.admin.BrokerReports;
import io.skipcast.node.admin.ClusterEvent;
import io.skipcast.node.admin.EventLog;
import io.skipcast.node.membership.ClusterOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.stats.Count;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Who is in the cluster, who leads, and who serves. The times are virtual. */
class ViewsTest {
    @Test
    void aBrokerThatWasLeftOutDoesNotServeAgainOnHearingThatAVoterHasDrained() {
        World split = new World(1).grow(3).replicate();
        List<SimulatedBroker> byAge = split.broker(0).status().members().stream()
                .map(member -> split.life(member.id()))
                .toList();
        // Without the oldest, it would be the older half of the other two.
        SimulatedBroker leftOut = byAge.get(1);
        long view = leftOut.status().view();
        // It goes on hearing the others, and Hazelcast goes on listing it.
        split.machines.forEach(to -> split.links.cut(leftOut.machine, to, 60_000));
        split.await(
                "a view without it",
                () -> byAge.get(2).ready() && byAge.get(2).status().view() > view);
        assertThat(leftOut.alive).isTrue();

        byAge.get(0).drain();

        assertThat(split.scheduler.runUntil(leftOut::ready, 5_000)).isFalse();
    }

    @Test
    void sixtyFourBrokersFormOneViewAndOutliveACrash() {
        World large = new World(1);
        IntStream.range(0, 64).forEach(i -> large.start(large.addMachine("b" + i)));
        large.replicate();
        List<Device> devices = IntStream.range(0, 16)
                .mapToObj(i -> new Device(large, "d" + i, true)
                        .connect(large.broker(4 * i))
                        .subscribe("t", 1))
                .toList();

        large.broker(28).kill();
        devices.get(0).publish("t", "across the crash");
        devices.get(7).connect(large.converge().broker(63));
        large.await("the message", () -> devices.stream().noneMatch(device -> device.inbox.isEmpty()));

        assertThat(devices).extracting(device -> device.inbox).containsOnly(List.of("across the crash"));
        assertThat(large.broker(0).status().members()).hasSize(63);
    }

    private final World world = new World(1);

    @Test
    void theOldestLeadsUnlessAnotherHasAHigherPriority() {
        world.grow(1).grow(2);
        assertThat(leaders()).containsOnly("b0");

        Machine preferred = world.addMachine("preferred");
        preferred.priority = 5;
        world.start(preferred);
        world.converge();

        assertThat(leaders()).containsOnly("preferred");
        assertThat(world.broker(0).status().electionGraph()).containsOnlyKeys("b0", "b1", "b2", "preferred");
    }

    @Test
    void publishingResumesUnderANewLeaderWithinThreeSecondsOfACrash() {
        world.grow(1).grow(1).grow(1);
        Device publisher = publisherWithSubscriberOn(0);

        assertThat(millisUntilAcknowledged(publisher, world.broker(0)::kill)).isLessThan(3_000);
        assertThat(leaders()).containsOnly("b1");
    }

    @Test
    void publishingResumesWithinTenSecondsOfAFreeze() {
        world.grow(3);
        Device publisher = publisherWithSubscriberOn(0);
        SimulatedBroker frozen = world.broker(0);

        assertThat(millisUntilAcknowledged(publisher, () -> frozen.freeze(20_000)))
                .isBetween(1_500L, 10_000L);

        world.await(
                        "its return as a newcomer",
                        () -> !frozen.alive && world.lives().size() == 3)
                .converge();
    }

    @Test
    void theSmallSideOfAPartitionStopsAndTurnsItsClientsAway() {
        world.grow(5);
        Device client = new Device(world, "c", false).connect(world.broker(0));

        world.partition(world.machines.subList(0, 2), 30_000);
        world.scheduler.runFor(9_000);

        assertThat(world.lives())
                .filteredOn(SimulatedBroker::ready)
                .extracting(life -> life.machine.name)
                .containsExactly("b2", "b3", "b4");
        assertThat(client.dismissal()).isEqualTo(DisconnectReason.UNAVAILABLE);
        world.await("all five", () -> world.converged() && world.lives().size() == 5);
    }

    @Test
    void halfOfAViewIsEnoughOnlyWithItsOldestMember() {
        world.grow(1).grow(1);

        world.partition(List.of(world.machines.get(1)), 30_000);
        world.scheduler.runFor(9_000);

        assertThat(world.lives()).filteredOn(SimulatedBroker::ready).containsExactly(world.broker(0));
    }

    @Test
    void aMasterThatHasGoneDeafEndsBeforeHazelcastWouldSuspectTheOthers() {
        world.grow(1).grow(2);
        SimulatedBroker master = world.broker(0);

        world.machines.forEach(other -> world.links.cut(other, master.machine, 30_000));

        assertThat(world.scheduler.runUntil(() -> !master.alive, 5_500)).isTrue();
    }

    @Test
    void drainedBrokersDoNotCountAgainstTheMajority() {
        world.grow(1).grow(2);

        world.broker(0).drain();
        world.broker(1).drain();

        world.await("the last one", () -> world.lives().size() == 1).converge();
        assertThat(leaders()).containsOnly("b2");
    }

    @Test
    void bothSidesServeIfTheOperatorChoseSoAndKeepTheirStateWhenTheyMeet() {
        world.options = world.options.withCluster(new ClusterOptions(true, 1_500, 5_000, true, 1, false));
        world.grow(3);
        world.partition(List.of(world.machines.get(2)), 20_000);
        world.scheduler.runFor(15_000);
        assertThat(world.lives()).allMatch(SimulatedBroker::ready);
        Device apart = new Device(world, "apart", true).connect(world.broker(2));

        world.converge();
        world.await("all three", () -> world.converged() && world.lives().size() == 3);

        assertThat(apart.connect(world.broker(0)).sessionPresent).isTrue();
    }

    @Test
    void aLinkThatFailsOneWayCostsOneBrokerUntilItIsMended() {
        world.grow(1).grow(1).grow(1);

        world.links.cut(world.machines.get(0), world.machines.get(2), 30_000);
        world.scheduler.runFor(25_000);

        assertThat(world.lives())
                .filteredOn(SimulatedBroker::ready)
                .extracting(life -> life.machine.name)
                .containsExactly("b0", "b1");
        assertThat(world.broker(2).node.status().waitingFor()).isEqualTo("a link to b0 at b0:5801");
        world.converge();
    }

    @Test
    void aSecondBrokerWithATakenNameIsRefused() {
        world.grow(2);

        SimulatedBroker namesake = world.start(world.addMachine("b1"));
        world.await("the refusal", () -> !namesake.alive).converge();

        assertThat(namesake.refusal).startsWith("The name b1 is taken");
    }

    @Test
    void aColdStartWaitsForTheLastViewUnlessForced() {
        world.grow(3);
        Device client = new Device(world, "c", true).connect(world.broker(2));
        List.copyOf(world.lives()).forEach(SimulatedBroker::kill);

        world.start(world.machines.get(0));
        world.start(world.machines.get(1));
        world.scheduler.runFor(20_000);
        assertThat(world.broker(0).node.status().waitingFor()).startsWith("b2 of the last view");

        world.broker(0).kill();
        world.broker(1).kill();
        world.options = world.options.withCluster(new ClusterOptions(true, 1_500, 5_000, false, 1, true));
        world.start(world.machines.get(0));
        world.start(world.machines.get(1));
        world.converge();
        assertThat(world.total(Count.STATE_LOSSES)).isZero();
        assertThat(client.connect(world.broker(0)).sessionPresent)
                .as("a standby has the absent broker's sessions")
                .isTrue();
    }

    @Test
    void theYoungerOfTwoGoesOnOnceTheOlderIsDeclaredGoneAndTakesItBack() {
        world.grow(1).grow(1).replicate();
        Device client = new Device(world, "c", true).connect(world.broker(0)).subscribe("t", 1);
        assertThat(declareGone(1, "b0")).as("while it is a member").isFalse();
        world.broker(0).kill();
        world.scheduler.runFor(15_000);
        world.start(world.addMachine("replacement"));
        world.scheduler.runFor(15_000);

        assertThat(world.lives()).noneMatch(SimulatedBroker::ready);
        assertThat(reports(1).missing()).containsExactly("b0");
        assertThat(declareGone(1, "b1")).isFalse();
        assertThat(declareGone(2, "b0")).as("on a broker that proposes no view").isTrue();
        world.converge();
        new Device(world, "p", false).connect(world.broker(1)).publish("t", "meanwhile");
        assertThat(reports(2).brokers())
                .hasSize(2)
                .allMatch(report -> report.losses().isEmpty());

        world.start(world.machines.get(0));
        world.converge();
        assertThat(client.connect(world.broker(0)).sessionPresent).isTrue();
        world.await("the message", () -> client.inbox.contains("meanwhile"));
    }

    @Test
    void reportsNameWhatWasLostAndWhoIsSilent() {
        world.grow(1).grow(2).replicate();
        List.copyOf(world.lives()).forEach(SimulatedBroker::kill);
        world.start(world.machines.get(0));
        world.scheduler.runFor(3_000);
        assertThat(declareGone(0, "b1")).isTrue();
        world.scheduler.runFor(3_000);
        assertThat(reports(0).missing()).containsExactly("b2");
        assertThat(declareGone(0, "b2")).isTrue();
        world.converge().grow(1);
        world.broker(3).freeze(2_500);

        BrokerReports.Reports reports = reports(0);
        assertThat(reports.silent()).containsExactly("b3");
        assertThat(reports.brokers().get(0).losses()).singleElement().satisfies(loss -> {
            assertThat(loss.holders()).containsExactly("b1", "b2");
            assertThat(loss.retainedShards()).isPositive();
        });
    }

    @Test
    void aLostBrokerIsNamedUntilItReturnsAndOneThatDrainedIsNot() {
        world.grow(1).grow(1).grow(1).grow(1).replicate();
        world.broker(0).kill();
        world.converge().replicate();
        world.broker(3).drain();
        world.await(
                "the end of the drain", () -> world.broker(1).status().members().size() == 2);
        world.converge().grow(1);

        List<ClusterEvent> history = history(4);
        assertThat(history)
                .extracting(event -> event.kind() + " " + event.broker())
                .endsWith("JOINED b3", "LOST b0", "ELECTED b1", "LEFT b3", "JOINED b4");
        assertThat(EventLog.stillLost(history)).extracting(ClusterEvent::broker).containsExactly("b0");

        world.start(world.machines.get(0));
        world.converge();
        assertThat(history(0)).anyMatch(event -> event.kind() == ClusterEvent.Kind.LOST);
        assertThat(EventLog.stillLost(history(0))).isEmpty();
    }

    @Test
    void aBrokerThatLeavesForItsDiskCountsAsLost() {
        world.grow(3).replicate();
        world.broker(2).machine.disk.full = true;
        world.grow(1);

        assertThat(EventLog.stillLost(history(3)))
                .extracting(event -> event.broker() + ": " + event.cause())
                .containsExactly("b2: its disk is full, fails or hangs");
    }

    @Test
    void theHistoryIsBoundedButAFlappingBrokerPushesNoLossOutOfIt() {
        List<ClusterEvent> history = EventLog.merge(IntStream.range(0, 1_000)
                .mapToObj(view -> new ClusterEvent(
                        view,
                        1,
                        view % 2 == 0 ? ClusterEvent.Kind.LOST : ClusterEvent.Kind.JOINED,
                        view == 0 ? "dead" : "flapping",
                        "")));

        assertThat(history).hasSize(EventLog.LENGTH + 1).last().returns(999L, ClusterEvent::view);
        assertThat(EventLog.stillLost(history)).extracting(ClusterEvent::broker).containsExactly("dead");
    }

    private List<ClusterEvent> history(int asked) {
        world.scheduler.runFor(100);
        return EventLog.merge(reports(asked).brokers().stream().flatMap(report -> report.events().stream()));
    }

    private boolean declareGone(int asked, String name) {
        return world.broker(asked).<Boolean>ask((admin, done) -> done.accept(admin.declareGone(name)));
    }

    private BrokerReports.Reports reports(int asked) {
        return world.broker(asked).ask((admin, done) -> admin.reports().gather(done));
    }

    @Test
    void aDrainDismissesItsClientsAtTheSetPace() {
        world.grow(2);
        List<Device> clients = IntStream.range(0, 1_000)
                .mapToObj(i -> new Device(world, "c" + i, false))
                .toList();
        clients.forEach(client -> client.dial(world.broker(1)));
        world.await("every CONNACK", () -> clients.stream().allMatch(Device::online));

        world.broker(1).drain();
        world.scheduler.runFor(250);

        assertThat(clients).filteredOn(Device::online).as("at 2,000 a second").hasSizeBetween(500, 650);
        world.await("the drain", () -> world.lives().size() == 1);
        assertThat(clients).extracting(Device::dismissal).containsOnly(DisconnectReason.SHUTTING_DOWN);
    }

    @Test
    void theLogExplainsEachViewAndElection() {
        world.grow(1).grow(1).grow(1);
        new Device(world, "c", true).connect(world.broker(0));
        String log = Logs.during(() -> {
            world.broker(0).kill();
            world.converge();
        });

        assertThat(log)
                .contains("View 4: b1, b2; b0 was evicted: Hazelcast no longer lists it")
                .contains("b1 leads view 4, elected on a graph of 2 brokers");
    }

    private Device publisherWithSubscriberOn(int broker) {
        new Device(world, "subscriber", true).connect(world.broker(broker)).subscribe("t", 1);
        return new Device(world, "publisher", false).connect(world.broker(1));
    }

    private long millisUntilAcknowledged(Device publisher, Runnable fault) {
        long start = world.scheduler.millis();
        fault.run();
        assertThat(publisher.publish("t", "m")).isEqualTo(PublishOutcome.ACCEPTED);
        return world.scheduler.millis() - start;
    }

    private List<String> leaders() {
        return world.lives().stream().map(life -> life.status().leader()).toList();
    }
}
