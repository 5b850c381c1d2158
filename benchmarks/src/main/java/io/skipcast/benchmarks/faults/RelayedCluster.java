package io.skipcast.benchmarks.faults;

import io.skipcast.benchmarks.faults.LinkCuts.Way;
import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.Ports;
import io.skipcast.benchmarks.process.ServeProcess;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Brokers in processes of their own, which reach each other only through relays. */
final class RelayedCluster implements AutoCloseable {
    /** These JVMs are short-lived and share few cores. */
    private static final List<String> JAVA =
            List.of(Child.jdk("java"), "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

    private final List<ServeProcess> brokers;
    private final Map<Relay, ServeProcess> relays = new HashMap<>();
    private final LinkCuts network = new LinkCuts();

    RelayedCluster(int size, Path folder, List<String> settings) {
        brokers = IntStream.rangeClosed(1, size)
                .mapToObj(i -> new ServeProcess("b" + i, folder, JAVA))
                .toList();
        List<Integer> clusterPorts = new ArrayList<>();
        for (ServeProcess broker : brokers) {
            int clusterPort = front(broker, false);
            clusterPorts.add(clusterPort);
            broker.set("cluster.advertise=" + Ports.HOST + ":" + clusterPort);
            broker.set("cluster.link-advertise=" + Ports.HOST + ":" + front(broker, true));
            broker.set("event-loops=2");
        }
        for (ServeProcess broker : brokers) {
            broker.join(clusterPorts);
            settings.forEach(broker::set);
        }
    }

    List<ServeProcess> brokers() {
        return brokers;
    }

    LinkCuts network() {
        return network;
    }

    void reset(Predicate<Way> ways) {
        relays.keySet().forEach(relay -> relay.reset(ways));
    }

    /** Waits for a broker that was told to end, and returns its exit status. */
    int awaitExit(ServeProcess broker) {
        int status = broker.child().awaitExit();
        relays.forEach((relay, target) -> {
            if (target == broker) {
                relay.targetGone();
            }
        });
        return status;
    }

    @Override
    public void close() {
        brokers.forEach(ServeProcess::close);
        network.heal();
        relays.keySet().forEach(Relay::close);
    }

    /** Returns the port to advertise. Where connections cannot be traced, they cannot be cut, and go direct. */
    private int front(ServeProcess broker, boolean linkPort) {
        int port = linkPort ? broker.linkPort() : broker.clusterPort();
        if (!Sockets.areTraceable()) {
            return port;
        }
        Relay relay = new Relay(
                port,
                network,
                accepted -> dialler(accepted).map(from -> new Way(from.name(), broker.name(), linkPort)));
        relays.put(relay, broker);
        return relay.port();
    }

    private Optional<ServeProcess> dialler(Socket accepted) throws IOException {
        return Sockets.otherEnd(accepted)
                .flatMap(socket -> brokers.stream()
                        .filter(broker -> broker.owns(child -> Sockets.isHeldBy(child.pid(), socket)))
                        .findFirst());
    }
}
