package io.skipcast.node.storage;

import io.skipcast.node.rpc.Clock;
import io.skipcast.node.storage.log.Disk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Every change to this broker's files, in one order. What comes while the disk is busy goes together as its next task. A
 * task that fails is kept and tried again, with everything else waiting behind it.
 */
final class WriteQueue {
    private static final Logger LOG = LoggerFactory.getLogger(WriteQueue.class);
    private static final long RETRY_MILLIS = 100;
    private static final long NOT_FAILING = Long.MIN_VALUE;

    private record Change(Disk.Task<?> task, long bytes, Runnable done) {}

    private final Disk disk;
    private final Clock clock;
    private List<Change> waiting = new ArrayList<>();
    private List<Change> running = List.of();
    private long bytes;
    private long runningMillis;
    private long lastTickMillis;
    private long failingSinceMillis = NOT_FAILING;
    private long retryAtMillis = Long.MAX_VALUE;

    WriteQueue(Disk disk, Clock clock) {
        this.disk = disk;
        this.clock = clock;
        lastTickMillis = clock.millis();
    }

    void add(Disk.Task<?> task, long size, Runnable done) {
        waiting.add(new Change(task, size, done));
        bytes += size;
        startNext();
    }

    void afterAll(Runnable done) {
        add(files -> true, 0, done);
    }

    long bytes() {
        return bytes;
    }

    boolean failing() {
        return failingSinceMillis != NOT_FAILING;
    }

    long failingMillis() {
        return failing() ? Math.max(1, clock.millis() - failingSinceMillis) : 0;
    }

    /** Counted in ticks, so that a pause of this process is not taken for a disk that hangs. */
    long waitingMillis() {
        return runningMillis;
    }

    void tick() {
        long now = clock.millis();
        runningMillis += running.isEmpty() ? 0 : Math.min(now - lastTickMillis, 2 * RETRY_MILLIS);
        lastTickMillis = now;
        if (now >= retryAtMillis) {
            retryAtMillis = Long.MAX_VALUE;
            run();
        }
    }

    private void startNext() {
        if (running.isEmpty() && !waiting.isEmpty()) {
            running = waiting;
            waiting = new ArrayList<>();
            run();
        }
    }

    private void run() {
        List<Change> changes = running;
        disk.submit(
                Disk.Queue.WRITES,
                files -> {
                    for (Change change : changes) {
                        change.task.run(files);
                    }
                    return changes;
                },
                this::succeeded,
                this::failed);
    }

    private void succeeded(List<Change> changes) {
        if (failing()) {
            LOG.info("The disk takes writes again");
        }
        failingSinceMillis = NOT_FAILING;
        runningMillis = 0;
        for (Change change : changes) {
            bytes -= change.bytes;
            change.done.run();
        }
        running = List.of();
        startNext();
    }

    private void failed(IOException failure) {
        if (!failing()) {
            failingSinceMillis = clock.millis();
            LOG.error(
                    "Cannot write to the disk, so whatever needs storing is refused until it can: {}",
                    failure.toString());
        }
        runningMillis = 0;
        retryAtMillis = clock.millis() + RETRY_MILLIS;
    }
}
