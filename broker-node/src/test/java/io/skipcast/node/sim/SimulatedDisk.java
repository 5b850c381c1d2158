package io.skipcast.node.sim;

import io.skipcast.node.storage.log.Disk;
import java.io.IOException;
import java.nio.channels.Pipe;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;

/** A task takes time, and lands before its answer, so a crash can come between the two. */
final class SimulatedDisk implements Disk {
    private final Scheduler scheduler;
    private final SimulatedBroker broker;
    private final Map<Disk.Queue, Scheduler.Pipe> tasks = new EnumMap<>(Disk.Queue.class);
    private final Scheduler.Pipe answers;

    SimulatedDisk(World world, SimulatedBroker broker) {
        scheduler = world.scheduler;
        this.broker = broker;
        for (Disk.Queue queue : Disk.Queue.values()) {
            tasks.put(queue, scheduler.new Pipe(world.maxDelayMillis));
        }
        answers = scheduler.new Pipe(0.2);
    }

    @Override
    public <T> void submit(Disk.Queue queue, Task<T> task, Consumer<T> done, Consumer<IOException> failed) {
        tasks.get(queue).holdUntil(broker.machine.disk.hungUntilMillis).send(() -> {
            if (broker.alive) {
                Runnable answer = run(task, done, failed);
                answers.send(() -> broker.run(() -> broker.node.run(answer)));
            }
        });
    }

    private <T> Runnable run(Task<T> task, Consumer<T> done, Consumer<IOException> failed) {
        try {
            T result = task.run(broker.machine.disk);
            return () -> done.accept(result);
        } catch (IOException e) {
            return () -> failed.accept(e);
        }
    }
}
