package io.skipcast.node.storage;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Runs a journal on real volumes as a broker does, on one thread, for tests that wait for each write. */
public final class JournalDriver {
    private final Executor core;
    private final BatchJournal journal;
    private long nowMillis;

    public JournalDriver(Executor core, Recovered recovered, Volume volume) {
        this.core = core;
        this.journal =
                new BatchJournal(new JournalOptions(Long.MAX_VALUE, 1 << 16, 1 << 16), recovered, List.of(volume));
    }

    public BatchJournal journal() {
        return journal;
    }

    public boolean put(long key, String value) {
        return sync(() -> journal.put(key, FakeVolume.text(value)));
    }

    public boolean delete(long key) {
        return sync(() -> journal.delete(key));
    }

    /** Makes a change, retries a write that has failed, and returns the outcome. */
    public boolean sync(Runnable change) {
        CompletableFuture<Boolean> stored = new CompletableFuture<>();
        core.execute(() -> {
            change.run();
            journal.sync(stored::complete);
            nowMillis += 1_000;
            journal.tick(nowMillis);
            journal.endTurn();
        });
        return stored.orTimeout(60, TimeUnit.SECONDS).join();
    }

    public static Map<Long, String> texts(Map<Long, byte[]> entries) {
        return FakeVolume.texts(entries);
    }
}
