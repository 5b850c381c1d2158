package io.skipcast.benchmarks.speed;

import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.speed.Deployment.Kind;
import io.skipcast.localkafka.LoopbackPorts;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Starts RabbitMQ 4 with its MQTT plugin and no other, and with an epmd of its own. */
final class RabbitMq {
    private static final String CONFIG = """
            listeners.tcp = none
            mqtt.listeners.tcp.1 = 127.0.0.1:%d
            mqtt.tcp_listen_options.backlog = 4096
            mqtt.tcp_listen_options.nodelay = true
            mqtt.durable_queue_type = quorum
            mqtt.prefetch = 1000
            mqtt.mailbox_soft_limit = 0
            distribution.listener.interface = 127.0.0.1
            vm_memory_high_watermark.absolute = 3GB
            log.console = true
            log.file = false
            log.connection.level = warning
            log.queue.level = warning
            cluster_formation.peer_discovery_backend = classic_config
            """;

    /** Given as {@code ERL_FLAGS}, these also reach the short-lived nodes that RabbitMQ starts for epmd and discovery. */
    private static final String ERLANG_FLAGS = "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}";

    private final Lab lab;
    private final Path program = Path.of(Product.RABBITMQ.path());
    private final Path folder;
    private final int epmdPort = LoopbackPorts.next();

    private RabbitMq(Lab lab) throws IOException {
        this.lab = lab;
        folder = lab.newFolder("rabbitmq");
    }

    static Deployment start(Lab lab, int size) throws IOException {
        return new RabbitMq(lab).start(size);
    }

    private Deployment start(int size) throws IOException {
        Path cookie = Files.writeString(
                folder.resolve(".erlang.cookie"), UUID.randomUUID().toString());
        Files.setPosixFilePermissions(cookie, PosixFilePermissions.fromString("r--------"));
        Files.writeString(folder.resolve("plugins"), "[rabbitmq_mqtt].\n");
        String epmd = Child.find("epmd").orElseThrow(() -> new RunFailure("epmd is not installed"));
        List<Child> processes = new ArrayList<>();
        try {
            processes.add(lab.start(
                    lab.pinned(epmd, "-address", "127.0.0.1", "-port", "" + epmdPort),
                    folder.resolve("epmd.log"),
                    epmdPort));
            List<Integer> ports =
                    Stream.generate(LoopbackPorts::next).limit(size).toList();
            for (int i = 0; i < size; i++) {
                processes.add(startNode(i, size, ports.get(i)));
            }
            List<Child> nodes = processes.subList(1, processes.size());
            String version = nodes.get(0).awaitOutput("Starting RabbitMQ (\\S+) ");
            nodes.forEach(node -> node.awaitOutput("(Server startup complete)"));
            return new Deployment(Product.RABBITMQ.title() + " " + version, processes, ports, Kind.NATIVE, List.of());
        } catch (IOException | RunFailure e) {
            processes.forEach(Child::close);
            throw e;
        }
    }

    private Child startNode(int index, int size, int port) throws IOException {
        String members = IntStream.range(0, size)
                .mapToObj(i -> "cluster_formation.classic_config.nodes.%d = %s\n".formatted(i + 1, nodeName(i)))
                .collect(Collectors.joining());
        Path config = Files.writeString(folder.resolve(index + ".conf"), CONFIG.formatted(port) + members);
        List<String> command = lab.pinned(
                "env",
                "PATH=" + program.getParent() + File.pathSeparator + System.getenv("PATH"),
                "HOME=" + folder,
                "ERL_FLAGS=" + ERLANG_FLAGS,
                "ERL_EPMD_PORT=" + epmdPort,
                "ERL_CRASH_DUMP_SECONDS=0",
                // With this the script becomes the node, so its process id is the one to measure and to end.
                "RABBITMQ_ALLOW_INPUT=true",
                // Bound schedulers could leave the brokers' core.
                "RABBITMQ_SCHEDULER_BIND_TYPE=u",
                "RABBITMQ_NODENAME=" + nodeName(index),
                // A node that has no name yet tries its distribution port on every interface before it takes one.
                "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=-sname " + nodeName(index),
                "RABBITMQ_CONFIG_FILE=" + config,
                // These three do not exist, and stand in for the machine's own.
                "RABBITMQ_CONFIG_FILES=" + folder.resolve("conf.d"),
                "RABBITMQ_CONF_ENV_FILE=" + folder.resolve("env.conf"),
                "RABBITMQ_ADVANCED_CONFIG_FILE=" + folder.resolve("advanced.config"),
                "RABBITMQ_ENABLED_PLUGINS_FILE=" + folder.resolve("plugins"),
                "RABBITMQ_MNESIA_BASE=" + folder.resolve("data"),
                "RABBITMQ_LOG_BASE=" + folder,
                program.toString(),
                "-noinput");
        return lab.start(command, folder.resolve(index + ".log"));
    }

    private static String nodeName(int index) {
        return "bench" + index + "@localhost";
    }
}
