package io.skipcast.node.sim;

import io.skipcast.node.storage.Volume;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Chunks in a map. A write takes time, and lands before its answer, so a crash can come between the two. */
final class SimulatedVolume implements Volume {
    private final World world;
    private final SimulatedBroker life;
    private final NavigableMap<Long, byte[]> chunks;
    private final BooleanSupplier reachable;
    private final BooleanSupplier hasRoom;

    SimulatedVolume(
            World world,
            SimulatedBroker life,
            NavigableMap<Long, byte[]> chunks,
            BooleanSupplier reachable,
            BooleanSupplier hasRoom) {
        this.world = world;
        this.life = life;
        this.chunks = chunks;
        this.reachable = reachable;
        this.hasRoom = hasRoom;
    }

    @Override
    public void write(long number, byte[] chunk, Consumer<Boolean> done) {
        later(() -> {
            if (!reachable.getAsBoolean()) {
                world.scheduler.after(200, () -> write(number, chunk, done));
                return;
            }
            boolean stored = hasRoom.getAsBoolean();
            if (stored) {
                chunks.put(number, chunk);
            }
            later(() -> done.accept(stored));
        });
    }

    @Override
    public void trim(long firstNeeded) {
        if (reachable.getAsBoolean()) {
            chunks.headMap(firstNeeded).clear();
        }
    }

    @Override
    public void setAside() {
        life.machine.setAside.add(new TreeMap<>(chunks));
        chunks.clear();
    }

    private void later(Runnable action) {
        world.scheduler.after(world.scheduler.delay(world.maxDelayMillis), () -> life.run(action));
    }
}
