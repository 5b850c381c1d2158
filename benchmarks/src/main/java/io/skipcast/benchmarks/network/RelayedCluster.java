package io.skipcast.benchmarks.network;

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
final class RelayedCluster implements CuttableCluster {
    private final List<ServeProcess> brokers;
    private final Map<Relay, ServeProcess> relays = new HashMap<>();
    private final LinkCuts network = new LinkCuts();

    RelayedCluster(int size, Path folder, List<String> java) {
        brokers = IntStream.rangeClosed(1, size)
                .mapToObj(i -> new ServeProcess("b" + i, folder, java))
                .toList();
        List<Integer> clusterPorts = new ArrayList<>();
        for (ServeProcess broker : brokers) {
            int clusterPort = front(broker, false);
            clusterPorts.add(clusterPort);
            broker.set("cluster.advertise=" + Ports.HOST + ":" + clusterPort);
            broker.set("cluster.link-advertise=" + Ports.HOST + ":" + front(broker, true));
        }
        brokers.forEach(broker -> broker.join(clusterPorts));
    }

    @Override
    public List<ServeProcess> brokers() {
        return brokers;
    }

    @Override
    public String network() {
        return "relays on loopback";
    }

    @Override
    public void cut(Predicate<Way> ways) {
        network.cut(ways);
    }

    @Override
    public void heal() {
        network.heal();
    }

    @Override
    public void reset(Predicate<Way> ways) {
        relays.keySet().forEach(relay -> relay.reset(ways));
    }

    @Override
    public int awaitExit(ServeProcess broker) {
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
