package io.skipcast.server.testing;

import io.skipcast.server.Main;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** {@code skipcast serve} in a process of its own, on free loopback ports. */
public record ServeProcess(Child child) implements AutoCloseable {
    /** Runs the classes under test. */
    public static ServeProcess start(Path directory, String... flags) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return start(
                List.of(
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Xmx256m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName()),
                directory,
                flags);
    }

    public static ServeProcess start(List<String> program, Path directory, String... flags) throws IOException {
        List<String> command = new ArrayList<>(program);
        command.add("serve");
        command.addAll(List.of(flags));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        for (String key :
                List.of("MQTT__PORT", "WEBSOCKET__PORT", "ADMIN__PORT", "CLUSTER__PORT", "CLUSTER__LINK_PORT")) {
            builder.environment().put("SKIPCAST_" + key, "0");
        }
        return new ServeProcess(Child.start(builder, directory));
    }

    public URI admin() throws IOException {
        return URI.create(announced("admin"));
    }

    public int mqttPort() throws IOException {
        return Integer.parseInt(announced("mqtt"));
    }

    public Http get(String target) throws IOException {
        return Http.send(admin(), "GET " + target);
    }

    @Override
    public void close() {
        child.close();
    }

    private String announced(String name) throws IOException {
        child.awaitOutput("\n");
        return Pattern.compile(" " + name + "=(\\S+)")
                .matcher(child.out())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }
}
