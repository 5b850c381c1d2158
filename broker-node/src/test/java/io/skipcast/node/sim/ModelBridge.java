package io.skipcast.node.sim;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Position;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.RoutedMessage;
import java.util.List;

/**
 * Publishes one partition as the Kafka bridge does. The partition moves between brokers, and each reader starts at the last
 * commit. The one before may go on for a while, and a reader may be told to skip records.
 */
final class ModelBridge {
    private static final int WINDOW = 50;

    private final World world;
    private final ModelHistory history;
    private final int partition;
    private Reader current;
    private long committed;

    ModelBridge(World world, ModelHistory history, int partition) {
        this.world = world;
        this.history = history;
        this.partition = partition;
        rebalance();
    }

    private void rebalance() {
        Scheduler scheduler = world.scheduler;
        List<SimulatedBroker> ready =
                world.lives().stream().filter(SimulatedBroker::ready).toList();
        if (!ready.isEmpty()
                && (current == null || !current.broker.ready() || current.stopped || scheduler.chance(0.05))) {
            Reader before = current;
            if (before != null) {
                scheduler.after(scheduler.delay(1_000), () -> before.stopped = true);
            }
            long skipped = scheduler.chance(0.2) ? history.ends().get(ModelHistory.LOG, partition) : committed;
            current = new Reader(scheduler.pick(ready), skipped);
        }
        scheduler.after(100, this::rebalance);
    }

    private final class Reader {
        final SimulatedBroker broker;
        final long stream = 1 + world.scheduler.random.nextLong(Long.MAX_VALUE);
        long since;
        long next;
        long settled;
        int inFlight;
        boolean stopped;

        Reader(SimulatedBroker broker, long from) {
            this.broker = broker;
            since = from;
            next = from;
            settled = from;
            poll();
        }

        private void poll() {
            if (stopped) {
                return;
            }
            long first = history.first.get(ModelHistory.LOG, partition);
            if (next < first) {
                since = first;
                next = first;
            }
            for (; next < history.partitions.get(partition).size() && inFlight < WINDOW && !stopped; next++) {
                publish(history.message(partition, next, since), next);
            }
            settled = inFlight == 0 && !stopped ? next : settled;
            if (world.scheduler.chance(0.05)) {
                checkpoint();
            }
            world.scheduler.after(10, () -> broker.run(this::poll));
        }

        private void publish(InternalMessage message, long offset) {
            if (message != null) {
                inFlight++;
                broker.node.gateway().publish(this, message, stream, outcome -> {
                    inFlight--;
                    stopped |= outcome != PublishOutcome.ACCEPTED;
                    settled = stopped ? settled : offset + 1;
                });
            }
        }

        private void checkpoint() {
            Position position =
                    new Position(history.id, ModelHistory.LOG, partition, Math.min(since, settled), settled);
            InternalMessage progress = InternalMessage.of(Position.PROGRESS_TOPIC, new byte[0], 0, false)
                    .at(position);
            broker.node.gateway().publish(broker, progress, RoutedMessage.NO_STREAM, outcome -> {});
            committed = current == this ? settled : committed;
        }
    }
}
