package io.skipcast.node.sim;

import io.skipcast.node.membership.Member;
import io.skipcast.node.storage.Recovered;
import io.skipcast.node.storage.Replicas;
import io.skipcast.node.storage.Volume;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Hazelcast as a broker meets it. Each member notices joins and deaths at a moment of its own, and a silence only after
 * seven seconds. The replica is out of reach from the small side of a partition, and is gone once every member is.
 */
final class SimulatedHazelcast {
    private static final long SILENCE_MILLIS = 7_000;

    Runnable afterRead = () -> {};

    private final World world;
    private final Map<Long, NavigableMap<Long, byte[]>> journals = new HashMap<>();

    SimulatedHazelcast(World world) {
        this.world = world;
    }

    void join(SimulatedBroker life) {
        watch(life, new LinkedHashMap<>(), List.of(), 0);
    }

    void loseReplica() {
        journals.clear();
    }

    void loseReplicaOf(SimulatedBroker life) {
        journals.remove(life.member.id());
    }

    Volume volume(SimulatedBroker life) {
        NavigableMap<Long, byte[]> chunks = journals.computeIfAbsent(life.member.id(), id -> new TreeMap<>());
        return new SimulatedVolume(world, life, chunks, () -> inReach(life), () -> true);
    }

    Replicas replicas(SimulatedBroker life) {
        return new Replicas() {
            @Override
            public <T> void read(long brokerId, Function<Contents, T> decode, Consumer<T> done) {
                world.scheduler.after(
                        world.scheduler.delay(5 * world.maxDelayMillis) + (inReach(life) ? 0 : 200),
                        () -> life.run(() -> {
                            if (!inReach(life)) {
                                read(brokerId, decode, done);
                                return;
                            }
                            NavigableMap<Long, byte[]> chunks = journals.getOrDefault(brokerId, new TreeMap<>());
                            Recovered recovered = Recovered.fold(chunks);
                            done.accept(decode.apply(
                                    new Contents(recovered.entries(), recovered.whole() && !chunks.isEmpty())));
                            afterRead.run();
                        }));
            }

            @Override
            public void discard(long brokerId) {
                journals.remove(brokerId);
            }
        };
    }

    /** Where both sides serve, each has a Hazelcast of its own to write to. */
    private boolean inReach(SimulatedBroker life) {
        return life.machine.side == 0 || world.options.cluster().continueOnSplit();
    }

    private void watch(
            SimulatedBroker observer, Map<SimulatedBroker, Long> lastHeard, List<Member> told, double afterMillis) {
        world.scheduler.after(
                afterMillis,
                () -> observer.run(() -> {
                    long now = world.scheduler.millis();
                    List<Member> members = new ArrayList<>();
                    for (SimulatedBroker other : world.lives()) {
                        if (!other.frozen && other.machine.side == observer.machine.side) {
                            lastHeard.put(other, now);
                        }
                        if (lastHeard.containsKey(other) && now - lastHeard.get(other) < SILENCE_MILLIS) {
                            members.add(other.member);
                        }
                    }
                    if (!members.equals(told)) {
                        observer.node.membersChanged(members);
                    }
                    watch(observer, lastHeard, members, 100 + world.scheduler.random.nextInt(300));
                }));
    }
}
