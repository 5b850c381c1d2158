package io.skipcast.benchmarks.speed;

import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.speed.Deployment.Kind;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.localkafka.LoopbackPorts;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The brokers that are compared. Each listens on loopback only, reports to nobody, and has room to drop nothing. */
enum Product {
    SKIPCAST("Skipcast", null),
    NATS("NATS", "nats-server"),
    JETSTREAM("JetStream", "nats-server"),
    RABBITMQ("RabbitMQ", "rabbitmq-server"),
    HIVEMQ("HiveMQ CE", "mvn"),
    MOSQUITTO("Mosquitto", "mosquitto");

    private static final String HIVEMQ_MAIN = """
            class Run {
                public static void main(String[] arguments) throws Exception {
                    System.out.println("Version " + com.hivemq.embedded.EmbeddedHiveMQ.class.getPackage().getImplementationVersion());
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
        return this != HIVEMQ && this != MOSQUITTO;
    }

    /** HiveMQ CE's files slow its clean sessions too, so it does without them where nothing must be stored. */
    boolean storesOnlyIfAsked() {
        return this == HIVEMQ;
    }

    /** What it does, as it is set up here, with a message for a persistent subscriber. */
    Storage storage(Lab lab, int size) {
        return switch (this) {
            case SKIPCAST -> {
                String copies = lab.setting(Keys.MIN_COPIES);
                yield new Storage(
                        Math.min(size, copies.isEmpty() ? 2 : Math.max(2, Integer.parseInt(copies))),
                        lab.setting(Keys.FSYNC_MILLIS));
            }
            case JETSTREAM -> new Storage(Math.min(size, JetStream.COPIES), "2m");
            case RABBITMQ -> new Storage(size, "always");
            case HIVEMQ -> new Storage(1, "1s");
            case NATS, MOSQUITTO -> Storage.NONE;
        };
    }

    Deployment start(Lab lab, int size, boolean storing) throws IOException {
        return switch (this) {
            case SKIPCAST -> lab.skipcast(size);
            case NATS, JETSTREAM -> NatsServer.start(lab, this, size);
            case RABBITMQ -> RabbitMq.start(lab, size);
            case HIVEMQ -> startHiveMq(lab, storing);
            case MOSQUITTO -> startMosquitto(lab);
        };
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
        String version = broker.awaitOutput("mosquitto version (\\S+) ");
        return new Deployment(title + " " + version, List.of(broker), List.of(port), Kind.NATIVE, List.of());
    }

    private Deployment startHiveMq(Lab lab, boolean storing) throws IOException {
        Path folder = lab.newFolder("hivemq");
        Path classPath = lab.file("hivemq.classpath");
        if (Files.notExists(classPath)) {
            try (InputStream pom = Objects.requireNonNull(Product.class.getResourceAsStream("hivemq-pom.xml"))) {
                Files.copy(pom, folder.resolve("pom.xml"));
            }
            Child.run(
                    List.of(path(), "-B", "-q", "dependency:build-classpath", "-Dmdep.outputFile=" + classPath),
                    folder.resolve("maven.log"));
        }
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
        command.addAll(List.of("-cp", Files.readString(classPath).strip(), "Run.java"));
        Child broker = lab.start(command, folder.resolve("hivemq.log"), port);
        String version = broker.awaitOutput("Version (\\S+)\n");
        return new Deployment(title + " " + version, List.of(broker), List.of(port), Kind.JVM, List.of());
    }

    String path() {
        return Child.find(Objects.requireNonNull(program))
                .orElseThrow(() -> new RunFailure(program + " is not installed"));
    }
}
