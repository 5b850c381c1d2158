package io.skipcast.broker.internal.disk;

import io.skipcast.node.storage.Volume;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The volume of a broker with no data directory. It accepts every chunk and keeps none. */
public final class NoVolume implements Volume {
    private final Executor core;

    public NoVolume(Executor core) {
        this.core = core;
    }

    @Override
    public void write(long number, byte[] chunk, Consumer<Boolean> done) {
        core.execute(() -> done.accept(true));
    }

    @Override
    public void trim(long firstNeeded) {}
}
