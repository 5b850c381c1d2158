package io.skipcast.node.sim;

import io.skipcast.node.rpc.Lane;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/** The broker links: a FIFO pipe for each pair and lane, which can be cut in one direction or both. */
public final class SimulatedLinks {
    private record Direction(Machine from, Machine to) {}

    private record Way(Direction direction, Lane lane) {}

    private final World world;
    private final Map<Way, Scheduler.Pipe> pipes = new HashMap<>();
    private final Map<Direction, Integer> cuts = new HashMap<>();
    /** Sees each frame as it arrives. */
    public BiConsumer<SimulatedBroker, byte[]> tap = (to, frame) -> {};

    SimulatedLinks(World world) {
        this.world = world;
    }

    /** Drops the frames from one machine to another for a while. */
    public void cut(Machine from, Machine to, double millis) {
        Direction direction = new Direction(from, to);
        cuts.merge(direction, 1, Integer::sum);
        world.scheduler.after(millis, () -> cuts.compute(direction, (same, count) -> count == 1 ? null : count - 1));
    }

    boolean whole() {
        return cuts.isEmpty();
    }

    void send(SimulatedBroker from, long toId, Lane lane, byte[] frame) {
        SimulatedBroker to = world.life(toId);
        if (to == null) {
            return;
        }
        Direction direction = new Direction(from.machine, to.machine);
        pipes.computeIfAbsent(new Way(direction, lane), way -> world.scheduler.new Pipe(world.maxDelayMillis))
                .send(() -> {
                    if (!cuts.containsKey(direction) && from.machine.side == to.machine.side) {
                        tap.accept(to, frame);
                        to.run(() -> to.node.receive(from.member.id(), lane, frame));
                    }
                });
    }
}
