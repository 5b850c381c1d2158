package io.skipcast.benchmarks.speed;

import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.speed.Deployment.Kind;
import io.skipcast.localkafka.LoopbackPorts;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The brokers that are compared. Each listens on loopback only, reports to nobody, and has room to drop nothing. */
enum Product {
    SKIPCAST("Skipcast", null),
    NATS("NATS", "nats-server"),
    HIVEMQ("HiveMQ CE", "mvn"),
    MOSQUITTO("Mosquitto", "mosquitto");

    private static final String HIVEMQ_MAIN = """
            class Run {
                public static void main(String[] arguments) throws Exception {
                    var home = java.nio.file.Path.of("").toAbsolutePath();
                    com.hivemq.embedded.EmbeddedHiveMQ.builder()
                            .withConfigurationFolder(home)
                            .withDataFolder(home.resolve("data"))
                            .withExtensionsFolder(home.resolve("extensions"))
                            .build()
                            .start()
                            .join();
                    Thread.currentThread().join();
                }
            }
            """;

    private final String title;
    private final @Nullable String program;

    Product(String title, @Nullable String program) {
        this.title = title;
        this.program = program;
    }

    String title() {
        return title;
    }

    /** The program that it needs and this machine lacks. */
    Optional<String> missingProgram() {
        return Optional.ofNullable(program).filter(name -> Child.find(name).isEmpty());
    }

    boolean clusters() {
        return this == SKIPCAST || this == NATS;
    }

    /** HiveMQ CE's files slow its clean sessions too, so it does without them where nothing must be stored. */
    boolean storesOnlyIfAsked() {
        return this == HIVEMQ;
    }

    Deployment start(Lab lab, int size, boolean storing) throws IOException {
        return switch (this) {
            case SKIPCAST -> lab.skipcast(size);
            case NATS -> startNats(lab, size);
            case HIVEMQ -> startHiveMq(lab, storing);
            case MOSQUITTO -> startMosquitto(lab);
        };
    }

    private Deployment startNats(Lab lab, int size) throws IOException {
        Path folder = lab.newFolder("nats");
        List<Integer> ports = Stream.generate(LoopbackPorts::next).limit(size).toList();
        List<Integer> routePorts =
                Stream.generate(LoopbackPorts::next).limit(size).toList();
        String routes = routePorts.stream()
                .map(port -> "\"nats://127.0.0.1:" + port + "\"")
                .collect(Collectors.joining(","));
        List<Child> nodes = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            // An idle load reads nothing, so it answers no pings.
            String config =
                    "listen: \"127.0.0.1:%d\"\nmax_pending: 1GB\nping_interval: \"1h\"\n".formatted(ports.get(i));
            if (size > 1) {
                config += "cluster {name: bench, listen: \"127.0.0.1:%d\", routes: [%s]}\n"
                        .formatted(routePorts.get(i), routes);
            }
            Path file = Files.writeString(folder.resolve(i + ".conf"), config);
            nodes.add(lab.start(lab.pinned(path(), "-c", file.toString()), folder.resolve(i + ".log"), ports.get(i)));
        }
        return new Deployment(title, nodes, ports, Kind.NATS, List.of());
    }

    private Deployment startMosquitto(Lab lab) throws IOException {
        Path folder = lab.newFolder("mosquitto");
        int port = LoopbackPorts.next();
        Path file = Files.writeString(folder.resolve("mosquitto.conf"), """
                listener %d 127.0.0.1
                allow_anonymous true
                connection_messages false
                set_tcp_nodelay true
                max_inflight_messages 0
                max_queued_messages 1000000
                """.formatted(port));
        Child broker = lab.start(lab.pinned(path(), "-c", file.toString()), folder.resolve("mosquitto.log"), port);
        return new Deployment(title, List.of(broker), List.of(port), Kind.NATIVE, List.of());
    }

    private Deployment startHiveMq(Lab lab, boolean storing) throws IOException {
        Path folder = lab.newFolder("hivemq");
        try (InputStream pom = Objects.requireNonNull(Product.class.getResourceAsStream("hivemq-pom.xml"))) {
            Files.copy(pom, folder.resolve("pom.xml"));
        }
        Child.run(
                List.of(path(), "-B", "-q", "dependency:build-classpath", "-Dmdep.outputFile=classpath"),
                folder.resolve("maven.log"));
        int port = LoopbackPorts.next();
        Files.createDirectory(folder.resolve("data"));
        Files.createDirectory(folder.resolve("extensions"));
        Files.writeString(folder.resolve("Run.java"), HIVEMQ_MAIN);
        Files.writeString(folder.resolve("config.xml"), """
                <hivemq>
                  <listeners><tcp-listener><port>%d</port><bind-address>127.0.0.1</bind-address></tcp-listener></listeners>
                  <mqtt><queued-messages><max-queue-size>1000000</max-queue-size></queued-messages></mqtt>
                  <persistence><mode>%s</mode></persistence>
                  <anonymous-usage-statistics><enabled>false</enabled></anonymous-usage-statistics>
                </hivemq>
                """.formatted(port, storing ? "file" : "in-memory"));
        List<String> command = new ArrayList<>(lab.java());
        command.addAll(
                List.of("-cp", Files.readString(folder.resolve("classpath")).strip(), "Run.java"));
        Child broker = lab.start(command, folder.resolve("hivemq.log"), port);
        return new Deployment(title, List.of(broker), List.of(port), Kind.JVM, List.of());
    }

    private String path() {
        return Child.find(Objects.requireNonNull(program))
                .orElseThrow(() -> new RunFailure(program + " is not installed"));
    }
}
