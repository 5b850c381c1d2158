package io.skipcast.kafka;

import io.skipcast.broker.Broker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A broker with the bridge in a JVM of its own, so that it can be killed. It also ends when its parent does. */
final class ChildBroker implements AutoCloseable {
    private final Process process;

    ChildBroker(Path log, List<String> settings) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                ChildBroker.class.getName()));
        command.addAll(settings);
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    public static void main(String[] settings) throws IOException {
        Broker.Builder builder = Broker.builder().plugin(new KafkaBridge());
        apply(builder, List.of(settings));
        builder.start();
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }

    static void apply(Broker.Builder builder, List<String> settings) {
        settings.stream().map(setting -> setting.split("=", 2)).forEach(pair -> builder.set(pair[0], pair[1]));
    }

    /** Sends SIGKILL. */
    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}
