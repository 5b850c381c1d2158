package io.skipcast.broker.internal.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.cluster.ClusterOptions;
import io.skipcast.broker.internal.node.NodeOptions;
import io.skipcast.broker.internal.stats.Count;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A broker dies together with its replica, which leaves the only copy of its state on its disk. */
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
        loseTheVictimAndItsReplica();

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
    void theLossIsRememberedThroughARollingRestartAndAColdStart() {
        loseTheVictimAndItsReplica();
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

        assertThat(victim.setAside).hasSize(1);
        assertThat(others).allMatch(machine -> machine.setAside.isEmpty());
    }

    @Test
    void aJournalThatWasAdoptedIsNotKept() {
        victim.life().kill();
        world.converge().start(victim);
        world.converge();

        assertThat(victim.setAside).isEmpty();
        assertThat(client.connect(victim.life()).sessionPresent).isTrue();
    }

    private void loseTheVictimAndItsReplica() {
        Life life = victim.life();
        life.kill();
        world.hazelcast.loseReplicaOf(life);
        world.converge();
        assertThat(world.total(Count.STATE_LOSSES)).isPositive();
    }
}
