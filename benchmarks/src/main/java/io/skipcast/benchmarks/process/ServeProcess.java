package io.skipcast.benchmarks.process;

import com.fasterxml.jackson.databind.JsonNode;
import io.skipcast.localkafka.LoopbackPorts;
import io.skipcast.server.Main;
import io.skipcast.server.admin.Json;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One {@code skipcast serve}, on the classes of this JVM. It keeps its ports, data and log through restarts. */
public final class ServeProcess implements AutoCloseable {
    private static final int ADMIN_TIMEOUT_MILLIS = 5_000;

    /** What the launcher gives a broker. */
    static final List<String> JVM_FLAGS = List.of(
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:InlineSmallCode=1000",
            "-XX:Tier4InvocationThreshold=15000",
            "-XX:Tier4MinInvocationThreshold=2000",
            "-XX:Tier4CompileThreshold=40000",
            "-XX:Tier4BackEdgeThreshold=400000",
            "--enable-native-access=ALL-UNNAMED",
            "-Dsun.misc.unsafe.memory.access=allow",
            "--add-modules=java.se",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-opens=java.management/sun.management=ALL-UNNAMED",
            "--add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED");

    private final String name;
    private final String host;
    private final Path folder;
    private final String adminToken = UUID.randomUUID().toString();
    private final int mqttPort = LoopbackPorts.next();
    private final int websocketPort = LoopbackPorts.next();
    private final int adminPort = LoopbackPorts.next();
    private final int clusterPort = LoopbackPorts.next();
    private final int linkPort = LoopbackPorts.next();
    private final List<String> command;
    private volatile @Nullable Child child;

    /** {@code java} is the command up to the class path, such as {@code taskset -c 0 java -Xmx1g}. */
    public ServeProcess(String name, Path folder, List<String> java) {
        this(name, folder, java, Ports.HOST);
    }

    /** Beyond loopback, the caller sees to the settings for authentication. */
    public ServeProcess(String name, Path folder, List<String> java, String host) {
        this.name = name;
        this.host = host;
        this.folder = folder.toAbsolutePath();
        command = new ArrayList<>(java);
        // Before the caller's flags, which so override them.
        command.addAll(command.indexOf(Child.jdk("java")) + 1, JVM_FLAGS);
        command.addAll(List.of("-cp", classPath(), Main.class.getName(), "serve"));
        set("name=" + name).set("bind=" + host).set("data-dir=" + dataDirectory());
        set("mqtt.port=" + mqttPort).set("websocket.port=" + websocketPort).set("admin.port=" + adminPort);
        set("cluster.port=" + clusterPort).set("cluster.link-port=" + linkPort);
        if (!host.equals(Ports.HOST)) {
            set("admin.bind=" + host).set("admin.token=" + adminToken);
        }
    }

    /** Adds a {@code KEY=VALUE}. */
    public ServeProcess set(String setting) {
        command.addAll(List.of("--set", setting));
        return this;
    }

    /** Has it join the brokers at these cluster ports, and never serve without a majority of them. */
    public void join(List<Integer> ports) {
        joinAt(ports.stream().map(port -> Ports.HOST + ":" + port).toList());
    }

    public void joinAt(List<String> addresses) {
        set("cluster.join=" + String.join(",", addresses));
        set("cluster.bootstrap-size=" + (addresses.size() / 2 + 1));
    }

    public void start() {
        child = Child.start(command, folder.resolve(name + ".log"));
    }

    public Child child() {
        return Objects.requireNonNull(child, "not started");
    }

    public boolean owns(Predicate<Child> test) {
        Child current = child;
        return current != null && current.isAlive() && test.test(current);
    }

    public String name() {
        return name;
    }

    public Path dataDirectory() {
        return volume().resolve("data");
    }

    /** The folder around the data directory, where a file system can be mounted. */
    public Path volume() {
        return folder.resolve(name + "-volume");
    }

    public String host() {
        return host;
    }

    public InetSocketAddress mqttAddress() {
        return new InetSocketAddress(host, mqttPort);
    }

    public int mqttPort() {
        return mqttPort;
    }

    public int websocketPort() {
        return websocketPort;
    }

    public int clusterPort() {
        return clusterPort;
    }

    public int linkPort() {
        return linkPort;
    }

    /** The cluster as this broker sees it, if it answers. */
    public Optional<JsonNode> status() {
        Optional<String> body = get("/api/v1/cluster");
        try {
            return body.isEmpty() ? Optional.empty() : Optional.of(Json.read(body.get()));
        } catch (IOException e) {
            throw new RunFailure(name + " answers no JSON: " + e.getMessage());
        }
    }

    /** The value of a meter, by its name in Prometheus less the prefix. */
    public long metric(String meter) {
        return get("/metrics").stream()
                .flatMap(String::lines)
                .filter(line -> line.startsWith("skipcast_" + meter + "{"))
                .map(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .findFirst()
                .orElseThrow(() -> new RunFailure(name + " gives no metric " + meter));
    }

    /** The body of a successful answer from the admin port. */
    public Optional<String> get(String path) {
        child().requireAlive();
        return ask(path);
    }

    /** Unlike the other questions, this may be put to a broker that has ended. */
    public boolean isReady() {
        return ask("/health/ready").isPresent();
    }

    private Optional<String> ask(String path) {
        try {
            HttpURLConnection call = (HttpURLConnection) URI.create("http://" + host + ":" + adminPort + path)
                    .toURL()
                    .openConnection(Proxy.NO_PROXY);
            call.setRequestProperty("Authorization", "Bearer " + adminToken);
            call.setConnectTimeout(ADMIN_TIMEOUT_MILLIS);
            call.setReadTimeout(ADMIN_TIMEOUT_MILLIS);
            try (InputStream body = call.getInputStream()) {
                return Optional.of(new String(body.readAllBytes(), StandardCharsets.UTF_8));
            }
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        Child current = child;
        if (current != null) {
            current.close();
        }
    }

    @Override
    public String toString() {
        return name;
    }

    private static String classPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
    }
}
