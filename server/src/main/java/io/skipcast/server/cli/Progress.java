package io.skipcast.server.cli;

import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Tells of a long job on standard error, once a second. */
final class Progress {
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Terminal terminal;
    private long shownAtNanos = System.nanoTime();

    Progress(Terminal terminal) {
        this.terminal = terminal;
    }

    void show(Supplier<String> line) {
        if (System.nanoTime() - shownAtNanos >= PERIOD_NANOS) {
            shownAtNanos = System.nanoTime();
            terminal.err().println(line.get());
        }
    }
}
