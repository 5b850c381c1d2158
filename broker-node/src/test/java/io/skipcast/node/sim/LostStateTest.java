package io.skipcast.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.NodeOptions;
import io.skipcast.node.membership.ClusterOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.stats.Count;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Failures that leave the only copy of some state on one disk. It is never overwritten, and a loss is reported. */
class LostStateTest {
    private final World world = new World(1).grow(4);
    private final Machine victim = world.machines.get(3);
    private final Device client = new Device(world, "c", true);

    @BeforeEach
    void queueAMessageOnTheVictim() {
        client.connect(victim.life()).subscribe("t", 1).disconnect(true);
        world.scheduler.runFor(100);
        new Device(world, "p", false).connect(world.broker(0)).publish("t", "acknowledged");
    }

    @Test
    void itsJournalIsSetAsideWhenItReturnsAndALoneBrokerCanServeFromThat() {
        SimulatedBroker life = victim.life();
        life.kill();
        world.hazelcast.loseReplicaOf(life);
        world.converge();
        assertThat(world.total(Count.STATE_LOSSES)).isPositive();

        world.start(victim);
        world.converge();

        assertThat(client.connect(victim.life()).sessionPresent).isFalse();
        assertThat(victim.setAside).hasSize(1);

        World rescue = new World(2);
        rescue.options = NodeOptions.DEFAULTS.withCluster(new ClusterOptions(false, 1_500, 5_000, false, 1, false));
        Machine lone = rescue.addMachine(victim.name);
        lone.disk.putAll(victim.setAside.get(0));
        rescue.start(lone);
        Device reader = new Device(rescue.converge(), "c", true).connect(lone.life());
        rescue.await("the queued message", () -> !reader.inbox.isEmpty());
        assertThat(reader.inbox).containsExactly("acknowledged");
    }

    @Test
    void aLossThatOneMemberMissedIsReportedByAll() {
        SimulatedBroker life = victim.life();
        world.hazelcast.afterRead = () -> world.hazelcast.loseReplicaOf(life);
        life.kill();
        world.converge().start(victim);
        world.converge();

        assertThat(world.total(Count.STATE_LOSSES)).isEqualTo(3);
        assertThat(victim.setAside).hasSize(1);
    }

    @Test
    void nothingIsLostIfItReturnsInTimeThoughAJoinerOvertakesItsView() {
        SimulatedBroker life = victim.life();
        life.kill();
        world.hazelcast.loseReplicaOf(life);
        SimulatedBroker heir = world.start(victim);
        world.await("its first view", () -> heir.status().view() > 0);
        world.grow(1);

        assertThat(world.total(Count.STATE_LOSSES)).isZero();
        assertThat(client.connect(heir).sessionPresent).isTrue();
    }

    @Test
    void anEmptyDirectoryIsReportedThoughAllStoppedInABarrier() {
        Machine joiner = world.addMachine("joiner");
        joiner.diskFull = true;
        SimulatedBroker stuck = world.start(joiner);
        world.await("the joiner's view", () -> stuck.status().view() > 0)
                .scheduler
                .runFor(200);
        world.machines.forEach(machine -> machine.life().kill());
        joiner.diskFull = false;
        NavigableMap<Long, byte[]> unmounted = new TreeMap<>(victim.disk);
        victim.disk.clear();

        world.machines.forEach(world::start);
        world.converge();
        assertThat(world.total(Count.STATE_LOSSES)).isPositive();

        victim.life().kill();
        victim.disk.clear();
        victim.disk.putAll(unmounted);
        world.converge().start(victim);
        world.converge();
        assertThat(victim.setAside).containsExactly(unmounted);
    }

    @Test
    void stateFromAnotherClusterIsKeptIfItsBrokerDiesWhileBringingIt() {
        World other = new World(2);
        other.start(other.addMachine("stranger"));
        new Device(other.converge(), "s", true).connect(other.broker(0));
        Machine stranger = world.addMachine("stranger");
        stranger.disk.putAll(other.machines.get(0).disk);

        dieInTheFirstBarrierAndReturn(stranger);

        assertThat(stranger.setAside).hasSize(1);
    }

    @Test
    void whatWasWrittenDuringASplitIsKeptThoughTheStateBeforeItWasAdopted() {
        world.options = world.options.withCluster(new ClusterOptions(true, 1_500, 5_000, true, 1, false));
        Machine forked = world.grow(1).machines.get(4);
        world.partition(List.of(forked), 20_000);
        world.scheduler.runFor(19_000);
        assertThat(new Device(world, "s", true).connect(forked.life()).online()).isTrue();
        forked.life().kill();
        world.scheduler.runFor(2_000);

        dieInTheFirstBarrierAndReturn(forked);

        assertThat(forked.setAside).hasSize(1);
    }

    @Test
    void retainedMessagesThatAreLostWithAJoinerAreReported() {
        Device publisher = new Device(world, "p", false).connect(world.broker(0));
        IntStream.range(0, 100).forEach(i -> publisher.publish(InternalMessage.of("r/" + i, new byte[1], 1, true)));
        world.maxDelayMillis = 40;

        SimulatedBroker joiner = world.start(world.addMachine("joiner"));
        world.await("a message to move", () -> retainedOn(world.machines.subList(0, 4)) < 100);
        joiner.kill();
        world.hazelcast.loseReplicaOf(joiner);
        world.converge();

        assertThat(retainedOn(world.machines.subList(0, 4))).isLessThan(100);
        assertThat(world.total(Count.STATE_LOSSES)).isPositive();
    }

    @Test
    void anAdoptionIsRememberedThroughARollingRestartAndAColdStart() {
        victim.life().kill();
        world.converge();
        List<Machine> others = world.machines.subList(0, 3);
        for (Machine machine : others) {
            machine.life().drain();
            world.await("the drain", () -> machine.life() == null).converge();
            machine.disk.clear();
            world.start(machine);
            world.converge();
        }
        others.forEach(machine -> machine.life().kill());

        world.machines.forEach(world::start);
        world.converge();

        assertThat(world.machines).allMatch(machine -> machine.setAside.isEmpty());
        assertThat(client.connect(victim.life()).sessionPresent).isTrue();
    }

    private void dieInTheFirstBarrierAndReturn(Machine machine) {
        long lastChunk = machine.disk.lastKey();
        victim.diskFull = true; // Keeps the view from activating.
        SimulatedBroker life = world.start(machine);
        world.await("its first write", () -> machine.disk.lastKey() > lastChunk);
        life.kill();
        world.hazelcast.loseReplicaOf(life);
        victim.diskFull = false;
        world.converge().start(machine);
        world.converge();
    }

    private static long retainedOn(List<Machine> machines) {
        return machines.stream()
                .mapToLong(machine -> machine.life().node.status().retainedMessages())
                .sum();
    }
}
