package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.membership.ClusterOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Drop;
import io.skipcast.node.storage.DirectorySalvage;
import io.skipcast.node.storage.StorageOptions;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Disks that are lost, damaged or late. What one copy loses comes from the other, and any real loss is reported. */
class LostStateTest {
    private static final ClusterOptions ALONE = new ClusterOptions(false, 1_500, 5_000, false, 1, false);
    private static final List<String> MESSAGES =
            IntStream.range(0, 200).mapToObj(i -> i + "m".repeat(1_000)).toList();

    private final World world = new World(1);
    private final Device client = new Device(world, "c", true);

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aColdStartWithOneDirectoryLostComesUpWhole(int lost) {
        fill(3);
        killAll();
        world.machines.get(lost).disk.wipe();
        world.machines.forEach(world::start);

        assertThatNothingIsLost();
    }

    @ParameterizedTest
    @ValueSource(strings = {".log", ".state", ".manifest", ""})
    void aColdStartWithOneDirectoryDamagedComesUpWhole(String files) {
        fill(3);
        killAll();
        SimulatedFiles disk = world.machines.get(2).disk;
        disk.names(files).forEach(file -> disk.flipBit(file, world.scheduler.random));
        world.machines.forEach(world::start);

        assertThatNothingIsLost();
    }

    @Test
    void aSegmentThatRotsWhileItsBrokerRunsIsMendedFromTheOtherCopy() {
        fill(3);
        SimulatedFiles disk = world.machines.get(2).disk;
        disk.names(".log").forEach(file -> disk.flipBit(file, world.scheduler.random));

        assertThatNothingIsLost();
        assertThat(world.total(Count.FILES_MENDED)).isPositive();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void aPowerLossCostsALoneBrokerOnlyWhatWasNotForced(int seed) {
        world.options = world.options.withCluster(ALONE);
        fill(1);
        Device publisher = new Device(world, "p", false).connect(world.broker(0));
        IntStream.range(0, 10).forEach(i -> publisher.publish("t", "late" + i));
        killAll();
        world.machines.get(0).disk.losePower(new Random(seed));
        world.start(world.machines.get(0));

        List<String> inbox = collect();
        assertThat(inbox).startsWith(MESSAGES.toArray(String[]::new));
        assertThat(inbox.subList(MESSAGES.size(), inbox.size())).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void aLoneBrokerDoesNotStartWithoutItsSessionsAndSalvageSavesTheRest() throws IOException {
        world.options = world.options.withCluster(ALONE);
        fill(1);
        killAll();
        Machine machine = world.machines.get(0);
        machine.disk.names(".state").forEach(file -> machine.disk.flipBit(file, new Random(1)));
        SimulatedBroker damaged = world.start(machine);
        world.await("the refusal", () -> !damaged.alive);
        assertThat(damaged.refusal).contains("skipcast salvage");

        SimulatedFiles saved = new SimulatedFiles();
        List<String> losses = DirectorySalvage.copy(machine.disk, saved);
        machine.disk.replaceWith(saved);
        world.start(machine);

        assertThat(losses).isNotEmpty();
        assertThat(world.converge().broker(0).node.status().retainedMessages()).isPositive();
    }

    @Test
    void aLoneBrokerThatCannotReadForAWhileLosesNothing() {
        world.options = world.options.withCluster(ALONE);
        fill(1);
        SimulatedFiles disk = world.machines.get(0).disk;

        disk.failsToRead = true;
        client.connect(world.broker(0));
        world.scheduler.runFor(60_000);
        disk.failsToRead = false;
        world.scheduler.runFor(5_000);

        assertThat(client.inbox).isEqualTo(MESSAGES);
    }

    @Test
    void aDamagedMessageWaitsForTheCopyThatIsAway() {
        fill(3);
        Machine owner = world.machines.get(2);
        Machine standby = holders().stream()
                .filter(machine -> machine != owner)
                .findFirst()
                .orElseThrow();
        standby.disk.failsToRead = true;
        owner.disk.names(".log").forEach(file -> owner.disk.flipBit(file, world.scheduler.random));

        client.connect(owner.life());
        world.scheduler.runFor(5_000);
        standby.disk.failsToRead = false;
        world.scheduler.runFor(15_000);

        assertThat(client.inbox).isEqualTo(MESSAGES);
    }

    @Test
    void aMessageThatIsDamagedForGoodIsCountedAndTheRestFollow() {
        world.options = world.options.withCluster(ALONE);
        fill(1);
        SimulatedFiles disk = world.machines.get(0).disk;
        String largest = disk.names(".log").stream()
                .max(Comparator.comparingLong(disk::size))
                .orElseThrow();
        disk.flipBit(largest, world.scheduler.random);

        client.connect(world.broker(0));
        world.scheduler.runFor(30_000);

        assertThat(client.inbox).hasSize(MESSAGES.size() - 1).isSubsetOf(MESSAGES);
        assertThat(world.total(Drop.DAMAGED)).isEqualTo(1);
    }

    @Test
    void aStandbyIsNotFilledWithWhatItsOwnerCouldNotRead() {
        fill(1);
        Machine owner = world.machines.get(0);

        owner.disk.failsToRead = true;
        world.grow(2);
        world.scheduler.runFor(10_000);
        owner.disk.failsToRead = false;
        world.replicate();
        owner.life().kill();

        assertThatNothingIsLost();
    }

    @Test
    void aCopyThatCannotBeReadForAWhileStillTakesOver() {
        fill(3);
        world.machines.forEach(machine -> machine.disk.failsToRead = true);

        world.broker(2).kill();
        world.scheduler.runFor(10_000);
        world.machines.forEach(machine -> machine.disk.failsToRead = false);

        assertThatNothingIsLost();
    }

    @Test
    void aBrokerWhoseFsyncFailsStopsAndItsStandbyGoesOn() {
        fill(3);
        SimulatedBroker failing = world.broker(2);
        failing.machine.disk.failsToForce = true;
        new Device(world, "other", true).connect(failing);
        world.await("its end", () -> !failing.alive);

        assertThatNothingIsLost();
    }

    @Test
    void whenBothCopiesAreAwayTheLossIsReportedAndUndoneWhenOneReturns() {
        fill(5);
        List<Machine> holders = holders();
        holders.forEach(machine -> machine.life().kill());
        world.scheduler.runFor(10_000);
        assertThat(world.lives())
                .allMatch(broker -> broker.node.status().waitingFor().contains("cluster.absent-copy-wait"));
        world.converge();
        assertThat(world.total(Count.STATE_LOSSES)).isEqualTo(3);

        world.start(holders.get(0));

        assertThat(collect()).isEqualTo(MESSAGES);
    }

    @Test
    void theSecondCopyIsOnAnotherHostAndInAnotherZoneWhereThereIsOne() {
        for (String place : List.of("east/one", "east/two", "west/three", "east/one", "east/one")) {
            Machine machine = world.addMachine("b" + world.machines.size());
            machine.zone = place.split("/")[0];
            machine.host = place.split("/")[1];
            world.start(machine);
            world.converge();
        }
        fill(0);
        world.scheduler.runFor(10_000);

        assertThat(holders()).extracting(machine -> machine.zone).containsExactlyInAnyOrder("east", "west");
    }

    @Test
    void aClusterThatShrinksToOneSaysSoAndRefusesIfAskedTo() {
        world.options =
                world.options.withStorage(new StorageOptions(1L << 40, "limits.disk", 64_000, 1_000, 2, 20_000, 1_000));
        fill(2);
        world.broker(1).drain();
        world.await("the drain", () -> world.lives().size() == 1).converge();

        assertThat(world.broker(0).node.status().replicated()).isEmpty();
        assertThat(new Device(world, "p", false).connect(world.broker(0)).publish("t", "one copy"))
                .isEqualTo(PublishOutcome.STORAGE_FULL);
        assertThat(collect()).isEqualTo(MESSAGES);
    }

    @Test
    void stateOutlastsTheReplacementOfEveryBrokerAndAColdStart() {
        fill(3);
        for (Machine machine : world.machines) {
            machine.life().drain();
            world.await("the drain", () -> machine.life() == null).converge();
            machine.disk.wipe();
            world.start(machine);
            world.converge();
        }
        killAll();
        world.machines.forEach(world::start);

        assertThatNothingIsLost();
    }

    @Test
    void aBrokerFromAnotherClusterBringsItsSessionsAndRetainedMessages() {
        fill(1);
        killAll();
        World other = new World(2).grow(2);
        Machine stranger = other.addMachine("stranger");
        stranger.disk.replaceWith(world.machines.get(0).disk);
        other.start(stranger);
        Device moved = new Device(other.converge(), "c", true).connect(other.broker(0));
        other.scheduler.runFor(2_000);

        assertThat(moved.inbox).isEqualTo(MESSAGES);
        assertThat(new Device(other, "reader", false).connect(other.broker(1)).subscribe("r/#", 1).inbox)
                .hasSize(50);
    }

    /** Leaves the client offline on the last broker, with all the messages waiting and forced. */
    private void fill(int brokers) {
        world.grow(brokers);
        client.connect(world.broker(world.machines.size() - 1))
                .subscribe("t", 1)
                .disconnect(true);
        world.scheduler.runFor(100);
        Device publisher = new Device(world, "p", false).connect(world.broker(0));
        MESSAGES.forEach(message -> publisher.publish("t", message));
        IntStream.range(0, 50).forEach(i -> publisher.publish(InternalMessage.of("r/" + i, new byte[1], 1, true)));
        world.scheduler.runFor(10_000);
    }

    private List<Machine> holders() {
        List<Machine> holders = world.machines.stream()
                .filter(machine -> machine.disk.bytes() > 200_000)
                .toList();
        assertThat(holders).hasSize(2);
        return holders;
    }

    private void killAll() {
        List.copyOf(world.lives()).forEach(SimulatedBroker::kill);
    }

    private List<String> collect() {
        client.connect(world.converge().lives().iterator().next());
        world.scheduler.runFor(5_000);
        return client.inbox;
    }

    private void assertThatNothingIsLost() {
        assertThat(collect()).isEqualTo(MESSAGES);
        assertThat(new Device(world, "reader", false).connect(client.broker()).subscribe("r/#", 1).inbox)
                .hasSize(50);
        assertThat(world.total(Count.STATE_LOSSES)).isZero();
    }
}
