package io.skipcast.node.storage;

import io.skipcast.node.storage.log.Disk;
import io.skipcast.node.storage.log.StateEntries;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Fills shards' contents from their journals, a short step each turn, so that the node goes on serving. A shard that
 * something waits for goes first.
 */
final class ShardLoads {
    private record Load(Shard shard, StateEntries entries) {}

    private final Disk disk;
    private final Shard.Services services;
    private final List<Load> loads = new ArrayList<>();
    private boolean stepDue;

    ShardLoads(Disk disk, Shard.Services services) {
        this.disk = disk;
        this.services = services;
    }

    void start(Shard shard, StateEntries entries) {
        shard.beginLoad();
        Load load = new Load(shard, entries);
        loads.add(load);
        // A broker on its own has nobody to miss it.
        if (services.peers().members().size() == 1) {
            step(load, Integer.MAX_VALUE);
        }
    }

    /** Call it at the end of each turn. The disk's answer is what starts another. */
    void advance() {
        if (!stepDue && !loads.isEmpty() && loads.stream().anyMatch(this::mayRun)) {
            stepDue = true;
            disk.submit(Disk.Queue.READS, files -> true, done -> stepNext(), failure -> {
                throw new UncheckedIOException(failure);
            });
        }
    }

    /** While the view waits for this broker, a load that nothing waits for would only delay it. */
    private boolean mayRun(Load load) {
        return load.shard.isAwaited() || services.replication().areFollowed();
    }

    private void stepNext() {
        stepDue = false;
        loads.removeIf(load -> load.shard.closed());
        loads.stream()
                .filter(this::mayRun)
                .min(Comparator.comparing(load -> !load.shard.isAwaited()))
                .ifPresent(load -> step(load, services.options().loadStep()));
    }

    private void step(Load load, int limit) {
        if (load.shard.contents().load(load.entries, limit)) {
            loads.remove(load);
            load.shard.writer().count(load.entries);
            load.shard.endLoad();
        }
    }
}
