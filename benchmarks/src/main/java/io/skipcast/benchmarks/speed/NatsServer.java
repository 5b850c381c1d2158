package io.skipcast.benchmarks.speed;

import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.speed.Deployment.Kind;
import io.skipcast.localkafka.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts NATS, with or without JetStream. It opens a monitoring port only if asked. */
final class NatsServer {
    /** An idle load reads nothing, so it answers no pings. */
    private static final String CORE = """
            server_name: n%d
            listen: "127.0.0.1:%d"
            max_pending: 1GB
            ping_interval: "1h"
            """;

    private static final String CLUSTER = """
            cluster {name: bench, listen: "127.0.0.1:%d", routes: [%s]}
            """;

    private static final String JETSTREAM = """
            jetstream {store_dir: "%s", max_file_store: 10GB}
            server_tags: [%s, %s]
            """;

    private NatsServer() {}

    static Deployment start(Lab lab, Product product, int size) throws IOException {
        boolean storing = product == Product.JETSTREAM;
        Path folder = lab.newFolder("nats");
        List<Integer> ports = Stream.generate(LoopbackPorts::next).limit(size).toList();
        List<Integer> routePorts =
                Stream.generate(LoopbackPorts::next).limit(size).toList();
        String routes = routePorts.stream()
                .map(port -> "\"nats://127.0.0.1:" + port + "\"")
                .collect(Collectors.joining(","));
        List<Child> nodes = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            String config = CORE.formatted(i, ports.get(i));
            if (size > 1) {
                config += CLUSTER.formatted(routePorts.get(i), routes);
            }
            if (storing) {
                config += JETSTREAM.formatted(
                        folder.resolve("data" + i), JetStream.tag(i), JetStream.tag((i + size - 1) % size));
            }
            Path file = Files.writeString(folder.resolve(i + ".conf"), config);
            // JetStream makes much garbage, and is faster if it collects less often.
            nodes.add(lab.start(
                    lab.pinned("env", "GOGC=" + (storing ? 400 : 100), product.path(), "-c", file.toString()),
                    folder.resolve(i + ".log"),
                    ports.get(i)));
        }
        String name = product.title() + " " + nodes.get(0).awaitOutput("Version: +(\\S+)");
        return new Deployment(name, nodes, ports, storing ? Kind.JETSTREAM : Kind.NATS, List.of());
    }
}
