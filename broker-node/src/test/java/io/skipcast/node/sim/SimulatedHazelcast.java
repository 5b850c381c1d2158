package io.skipcast.node.sim;

import io.skipcast.node.membership.Member;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Hazelcast as a broker meets it. Each member notices joins and deaths at a moment of its own, and a silence only after
 * seven seconds. A partition that resets one side's connections looks like a death there, while the other side
 * still believes that all is well.
 */
final class SimulatedHazelcast {
    private static final long SILENCE_MILLIS = 7_000;

    private final World world;

    SimulatedHazelcast(World world) {
        this.world = world;
    }

    void join(SimulatedBroker life) {
        watch(life, new LinkedHashMap<>(), List.of(), 0);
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
                        } else if (world.partitionResets && observer.machine.side == 0 && other.machine.side != 0) {
                            lastHeard.remove(other);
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
