package io.skipcast.node.storage;

import io.skipcast.node.storage.log.Disk;
import java.io.IOException;
import java.util.function.Consumer;

/** Notices when the disk stops answering reads. Time is counted in ticks, which leaves out pauses of this process. */
final class WatchedDisk implements Disk {
    private static final long TICK_MILLIS = 50;

    private final Disk disk;
    private int openReads;
    private long silentTicks;

    WatchedDisk(Disk disk) {
        this.disk = disk;
    }

    @Override
    public <T> void submit(Queue queue, Task<T> task, Consumer<T> done, Consumer<IOException> failed) {
        if (queue == Queue.READS) {
            openReads++;
            disk.submit(queue, task, answered(done), answered(failed));
        } else {
            disk.submit(queue, task, done, failed);
        }
    }

    void tick() {
        silentTicks = openReads == 0 ? 0 : silentTicks + 1;
    }

    /** For how long no read has been answered, while one is open. */
    long readingMillis() {
        return silentTicks * TICK_MILLIS;
    }

    private <T> Consumer<T> answered(Consumer<T> then) {
        return answer -> {
            openReads--;
            silentTicks = 0;
            then.accept(answer);
        };
    }
}
