package io.skipcast.benchmarks.network;

import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.ServeProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Each broker in a network namespace of its own, on a bridge in the {@link Sandbox}. A cut drops packets where they
 * arrive, so TCP's acknowledgements are lost with them, and its retransmissions back off as on a real network.
 */
final class NamespacedCluster implements CuttableCluster {
    /** Reserved for benchmarks by RFC 2544. */
    private static final String SUBNET = "198.18.0.";

    private final Path folder;
    private final List<ServeProcess> brokers = new ArrayList<>();

    NamespacedCluster(int size, Path folder, List<String> java) {
        this.folder = folder;
        run(words("ip link add hub up type bridge"));
        run(words("ip address add " + SUBNET + "254/24 dev hub"));
        Path secret = write(folder.resolve("cluster.secret"), UUID.randomUUID().toString());
        for (int i = 1; i <= size; i++) {
            String name = "b" + i;
            plugIn(name, SUBNET + i);
            brokers.add(new ServeProcess(name, folder, inside(name, java), SUBNET + i)
                    .set("auth.allow-anonymous=true")
                    .set("cluster.secret-file=" + secret));
        }
        List<String> addresses = brokers.stream()
                .map(broker -> broker.host() + ":" + broker.clusterPort())
                .toList();
        brokers.forEach(broker -> broker.joinAt(addresses));
    }

    @Override
    public String network() {
        return "network namespaces";
    }

    @Override
    public List<ServeProcess> brokers() {
        return brokers;
    }

    @Override
    public void cut(Predicate<Way> ways) {
        for (ServeProcess to : brokers) {
            StringBuilder rules = new StringBuilder("*filter\n");
            for (Way way : waysTo(to, ways)) {
                ServeProcess from = named(way.from());
                String drop = "-A INPUT -s " + from.host() + " -p tcp --%s %d -j DROP\n";
                rules.append(drop.formatted("dport", port(to, way))).append(drop.formatted("sport", port(from, way)));
            }
            Path file = write(folder.resolve(to + ".rules"), rules + "COMMIT\n");
            run(inside(to.name(), List.of("iptables-restore", file.toString())));
        }
    }

    @Override
    public void heal() {
        cut(way -> false);
    }

    @Override
    public void reset(Predicate<Way> ways) {
        for (ServeProcess to : brokers) {
            for (Way way : waysTo(to, ways)) {
                String connections = "dst " + named(way.from()).host() + " sport = :" + port(to, way);
                run(inside(to.name(), words("ss --kill --tcp --numeric " + connections)));
            }
        }
    }

    @Override
    public int awaitExit(ServeProcess broker) {
        return broker.child().awaitExit();
    }

    /** The interfaces end with the sandbox. The namespaces' files are let go, so that the folder can be deleted. */
    @Override
    public void close() {
        brokers.forEach(ServeProcess::close);
        brokers.forEach(broker -> run(List.of("umount", namespace(broker.name()).toString())));
    }

    private void plugIn(String name, String host) {
        Path namespace = write(namespace(name), "");
        run(List.of("unshare", "--net=" + namespace, "ip", "link", "set", "lo", "up"));
        List<String> cable = words("ip link add to-" + name + " master hub up type veth peer name eth0 netns");
        run(Stream.concat(cable.stream(), Stream.of(namespace.toString())).toList());
        run(inside(name, words("ip address add " + host + "/24 dev eth0")));
        run(inside(name, words("ip link set eth0 up")));
    }

    private List<Way> waysTo(ServeProcess to, Predicate<Way> chosen) {
        return brokers.stream()
                .filter(from -> from != to)
                .flatMap(from -> Stream.of(true, false).map(linkPort -> new Way(from.name(), to.name(), linkPort)))
                .filter(chosen)
                .toList();
    }

    private ServeProcess named(String name) {
        return brokers.stream()
                .filter(broker -> broker.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static int port(ServeProcess broker, Way way) {
        return way.linkPort() ? broker.linkPort() : broker.clusterPort();
    }

    private Path namespace(String name) {
        return folder.resolve(name + ".netns");
    }

    private List<String> inside(String name, List<String> command) {
        return Stream.concat(Stream.of("nsenter", "--net=" + namespace(name)), command.stream())
                .toList();
    }

    private void run(List<String> command) {
        Child.run(command, folder.resolve("network.log"));
    }

    private static List<String> words(String command) {
        return List.of(command.split(" "));
    }

    private static Path write(Path file, String text) {
        try {
            return Files.writeString(file, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
