package io.skipcast.benchmarks.network;

import io.skipcast.benchmarks.process.ServeProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

/** Brokers in processes of their own, on a network that can be cut between them. Clients always reach every broker. */
public interface CuttableCluster extends AutoCloseable {
    /** In namespaces inside a {@link Sandbox}, and behind relays elsewhere. The caller starts the brokers. */
    static CuttableCluster create(int size, Path folder, List<String> java) {
        return Sandbox.isInside() ? new NamespacedCluster(size, folder, java) : new RelayedCluster(size, folder, java);
    }

    static boolean canCut() {
        return Sandbox.isInside() || Sockets.areTraceable();
    }

    /** What lies between the brokers, for a report. */
    String network();

    List<ServeProcess> brokers();

    /** Nothing passes these ways until {@link #heal}, and neither end is told. */
    void cut(Predicate<Way> ways);

    void heal();

    /** Breaks the connections that were made these ways. */
    void reset(Predicate<Way> ways);

    /** Waits for a broker that was told to end, and returns its exit status. */
    int awaitExit(ServeProcess broker);

    @Override
    void close();
}
