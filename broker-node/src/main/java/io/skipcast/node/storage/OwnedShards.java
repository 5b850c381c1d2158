package io.skipcast.node.storage;

import io.skipcast.node.rpc.Clock;
import io.skipcast.node.storage.log.DamagedFileException;
import io.skipcast.node.storage.log.Disk;
import io.skipcast.node.storage.log.LogWriter;
import io.skipcast.node.storage.log.Manifest;
import io.skipcast.node.storage.log.StateEntries;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The shards that are open on this broker. A view waits for a session shard's contents, since its filters decide where
 * messages go. It does not wait for a retained shard's: only the reads and writes of that shard do.
 */
final class OwnedShards {
    private static final Logger LOG = LoggerFactory.getLogger(OwnedShards.class);

    private final Disk disk;
    private final Copies copies;
    private final Shard.Services services;
    private final Retries retries;
    private final ShardLoads loads;
    private final Clock clock;
    private final RandomGenerator random;
    private final Function<Shard, Compactor> compactors;
    private final Map<Shard, Compactor> open = new LinkedHashMap<>();
    private final List<Runnable> awaitingLoad = new ArrayList<>();
    private Function<Shard, ShardContents> contents = shard -> {
        throw new IllegalStateException("nothing is there to open a shard");
    };
    private boolean loading;

    OwnedShards(
            Disk disk,
            Copies copies,
            Shard.Services services,
            Retries retries,
            Clock clock,
            RandomGenerator random,
            Function<Shard, Compactor> compactors) {
        this.disk = disk;
        this.copies = copies;
        this.services = services;
        this.retries = retries;
        loads = new ShardLoads(disk, services);
        this.clock = clock;
        this.random = random;
        this.compactors = compactors;
    }

    void fillWith(Function<Shard, ShardContents> factory) {
        contents = factory;
    }

    Set<Shard> all() {
        return open.keySet();
    }

    @Nullable
    Shard find(Manifest.Identity identity) {
        return all().stream()
                .filter(shard -> shard.identity().equals(identity))
                .findFirst()
                .orElse(null);
    }

    Shard create(Manifest.Identity identity) {
        Shard shard = new Shard(copies.create(), new LogWriter(identity, random.nextLong()), services);
        shard.fill(contents.apply(shard));
        shard.contents().load(new StateEntries(), 1);
        open.put(shard, compactors.apply(shard));
        return shard;
    }

    /** One at a time. A load that has begun is finished, whatever becomes of the view. */
    void load(Manifest.Identity identity, Consumer<Shard> loaded, Runnable failed) {
        assert !loading : "shards are loaded one at a time";
        loading = true;
        Copy copy = Objects.requireNonNull(copies.find(identity));
        read(copy, clock.millis() + services.options().absentWaitMillis(), loaded, failed);
    }

    /** A disk that refuses to read gets as long to recover as a broker that is away. */
    private void read(Copy copy, long deadlineMillis, Consumer<Shard> loaded, Runnable failed) {
        Manifest manifest = Objects.requireNonNull(copy.complete());
        long stateBytes = copy.length(manifest.openState());
        long segmentBytes = copy.length(manifest.openSegment());
        long token = random.nextLong();
        disk.submit(
                Disk.Queue.READS,
                files -> LogWriter.load(files, copy.directory, manifest, stateBytes, segmentBytes, token),
                read -> {
                    Shard shard = new Shard(copy, read.writer(), services);
                    shard.fill(contents.apply(shard));
                    open.put(shard, compactors.apply(shard));
                    loads.start(shard, read.entries());
                    if (shard.identity().slot() == Manifest.Identity.SESSIONS) {
                        shard.whenLoadedInAnyView(() -> endLoad(() -> loaded.accept(shard)));
                    } else {
                        endLoad(() -> loaded.accept(shard));
                    }
                },
                failure -> {
                    LOG.error("The copy of a shard in {} does not load: {}", copy.directory, failure.getMessage());
                    if (failure instanceof DamagedFileException || clock.millis() >= deadlineMillis) {
                        copy.distrust();
                        endLoad(failed);
                    } else {
                        retries.afterPause(() -> read(copy, deadlineMillis, loaded, failed));
                    }
                });
    }

    void afterLoad(Runnable action) {
        if (loading) {
            awaitingLoad.add(action);
        } else {
            action.run();
        }
    }

    void close(Shard shard) {
        open.remove(shard);
        shard.close();
    }

    boolean isLoading() {
        return loading;
    }

    void endTurn() {
        loads.advance();
    }

    void tick(boolean pressed) {
        open.forEach((shard, compactor) -> {
            if (shard.isLed() && shard.isLoaded() && services.replication().areFollowed()) {
                compactor.tick(pressed);
            }
        });
    }

    private void endLoad(Runnable then) {
        loading = false;
        List<Runnable> waiters = List.copyOf(awaitingLoad);
        awaitingLoad.clear();
        then.run();
        waiters.forEach(Runnable::run);
    }
}
