package io.skipcast.node.storage.log;

import java.io.IOException;
import java.util.function.Consumer;

/** Runs blocking work on the broker's files away from the node's thread, and answers on that thread. */
public interface Disk {
    /** Each runs its tasks one at a time and in order, and none waits for another. */
    enum Queue {
        WRITES,
        READS,
        FORCES,
        HOUSEKEEPING
    }

    @FunctionalInterface
    interface Task<T> {
        T run(FileStore files) throws IOException;
    }

    <T> void submit(Queue queue, Task<T> task, Consumer<T> done, Consumer<IOException> failed);
}
