package io.skipcast.server;

import io.skipcast.server.cli.Skipcast;
import io.skipcast.server.cli.Terminal;
import java.security.Security;

/** The entry point of {@code skipcast.jar}. */
public final class Main {
    private static final String COMMON_POOL_SIZE = "java.util.concurrent.ForkJoinPool.common.parallelism";
    private static final String DNS_CACHE_SECONDS = "networkaddress.cache.ttl";

    private Main() {}

    public static void main(String[] arguments) {
        // With a common pool of one thread, the JDK starts a new thread for each of Hazelcast's callbacks.
        if (Runtime.getRuntime().availableProcessors() <= 2 && System.getProperty(COMMON_POOL_SIZE) == null) {
            System.setProperty(COMMON_POOL_SIZE, "2");
        }
        // Brokers, and the servers that they use, come back under their old names with new addresses.
        if (Security.getProperty(DNS_CACHE_SECONDS) == null && System.getProperty("sun.net.inetaddr.ttl") == null) {
            Security.setProperty(DNS_CACHE_SECONDS, "1");
            Security.setProperty("networkaddress.cache.negative.ttl", "1");
        }
        System.exit(Skipcast.run(Terminal.ofProcess(), arguments));
    }
}
