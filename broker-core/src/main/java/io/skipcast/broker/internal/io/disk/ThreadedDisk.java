package io.skipcast.broker.internal.io.disk;

import io.skipcast.broker.internal.concurrent.FatalErrors;
import io.skipcast.broker.internal.concurrent.Worker;
import io.skipcast.node.storage.log.Disk;
import io.skipcast.node.storage.log.FileStore;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Gives each of the disk's queues a thread. */
public final class ThreadedDisk implements Disk, AutoCloseable {
    private final FileStore files;
    private final Executor node;
    private final Map<Disk.Queue, Worker> workers = new EnumMap<>(Disk.Queue.class);

    public ThreadedDisk(FileStore files, Executor node, FatalErrors fatal) {
        this.files = files;
        this.node = node;
        for (Disk.Queue queue : Disk.Queue.values()) {
            workers.put(queue, new Worker("skipcast-disk-" + queue.name().toLowerCase(Locale.ROOT), fatal));
        }
    }

    @Override
    public <T> void submit(Disk.Queue queue, Task<T> task, Consumer<T> done, Consumer<IOException> failed) {
        Objects.requireNonNull(workers.get(queue)).run(() -> {
            try {
                T result = task.run(files);
                node.execute(() -> done.accept(result));
            } catch (IOException e) {
                node.execute(() -> failed.accept(e));
            } catch (RuntimeException e) {
                // The node would wait for ever, so it fails instead, and starts again from the disk.
                node.execute(() -> {
                    throw new IllegalStateException("a task on the disk failed", e);
                });
            }
        });
    }

    /** Blocks until the tasks that were submitted have run. */
    @Override
    public void close() {
        workers.values().forEach(Worker::finish);
    }
}
