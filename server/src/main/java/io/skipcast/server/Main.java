package io.skipcast.server;

import io.skipcast.server.cli.Skipcast;
import io.skipcast.server.cli.Terminal;

/** The entry point of {@code skipcast.jar}. */
public final class Main {
    private static final String COMMON_POOL_SIZE = "java.util.concurrent.ForkJoinPool.common.parallelism";

    private Main() {}

    public static void main(String[] arguments) {
        // With a common pool of one thread, the JDK starts a new thread for each of Hazelcast's callbacks.
        if (Runtime.getRuntime().availableProcessors() <= 2 && System.getProperty(COMMON_POOL_SIZE) == null) {
            System.setProperty(COMMON_POOL_SIZE, "2");
        }
        System.exit(Skipcast.run(Terminal.ofProcess(), arguments));
    }
}
