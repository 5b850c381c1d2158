package io.skipcast.node.sim;

import io.skipcast.node.rpc.Lane;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/** The broker links: a FIFO pipe for each pair and lane, which can be cut in one direction or both. */
public final class SimulatedLinks {
    private record Way(Machine from, Machine to, Lane lane) {}

    private final World world;
    private final Map<Way, Scheduler.Pipe> pipes = new HashMap<>();
    private final Map<Way, Integer> cuts = new HashMap<>();
    /** Sees each frame as it arrives. */
    public BiConsumer<SimulatedBroker, byte[]> tap = (to, frame) -> {};

    SimulatedLinks(World world) {
        this.world = world;
    }

    /** Drops the frames from one machine to another for a while. */
    public void cut(Machine from, Machine to, double millis) {
        for (Lane lane : Lane.values()) {
            cut(from, to, lane, millis);
        }
    }

    void cut(Machine from, Machine to, Lane lane, double millis) {
        Way way = new Way(from, to, lane);
        cuts.merge(way, 1, Integer::sum);
        world.scheduler.after(millis, () -> cuts.compute(way, (same, count) -> count == 1 ? null : count - 1));
    }

    boolean whole() {
        return cuts.isEmpty();
    }

    void send(SimulatedBroker from, long toId, Lane lane, byte[] frame) {
        SimulatedBroker to = world.life(toId);
        if (to == null) {
            return;
        }
        Way way = new Way(from.machine, to.machine, lane);
        pipes.computeIfAbsent(way, none -> world.scheduler.new Pipe(world.maxDelayMillis))
                .send(() -> {
                    if (!cuts.containsKey(way) && from.machine.side == to.machine.side) {
                        tap.accept(to, frame);
                        to.run(() -> to.node.receive(from.member.id(), lane, frame));
                    }
                });
    }
}
