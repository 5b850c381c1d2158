package io.skipcast.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Plugin;
import io.skipcast.server.testing.Cli;
import io.skipcast.server.testing.ServeProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServeTest {
    @TempDir
    Path folder;

    @Test
    void servesWithAPluginAndKeepsItsStateThroughSigtermAndDrain() throws Exception {
        buildPlugin(Files.createDirectory(folder.resolve("plugins")).resolve("greeter.jar"));
        Files.writeString(folder.resolve("skipcast.yaml"), "greeter: {word: hello}\n");
        String name;
        try (ServeProcess first = ServeProcess.start(folder, "--config", "skipcast.yaml")) {
            assertThat(first.get("/health/ready").status()).isEqualTo(200);
            assertThat(first.get("/api/v1/plugins").json().findValuesAsText("word"))
                    .containsExactly("hello");
            name = first.get("/api/v1/cluster").json().path("self").asText();
            Cli.run("pub", "-p", first.mqttPort(), "-t", "a", "-m", "kept", "-r", "-q", 1)
                    .output();

            first.child().process().destroy();
            assertThat(first.child().awaitExit()).isZero();
            assertThat(first.child().out()).hasLineCount(1);
            assertThat(first.child().err())
                    .contains("Broker " + name + " has stopped")
                    .doesNotContain("WARN", "ERROR", "\tat ");
            assertThat(folder.resolve("greeter-drained")).exists();
        }
        try (ServeProcess second = ServeProcess.start(folder)) {
            assertThat(Cli.run("sub", "-p", second.mqttPort(), "-t", "a", "-C", 1, "-N", "-W", 30)
                            .output())
                    .isEqualTo("kept");
            assertThat(Cli.run("drain", "--admin", second.admin()).output())
                    .contains("Broker " + name + " has stopped");
            assertThat(second.child().awaitExit()).isZero();
        }
    }

    @Test
    void isLiveWhileItsJoinIsHeldUpAndEndsAtAnErrorOnAPluginsThread() throws Exception {
        buildPlugin(Files.createDirectory(folder.resolve("plugins")).resolve("greeter.jar"));
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                ServeProcess broker = ServeProcess.start(
                        folder, "--join", "127.0.0.1:" + silent.getLocalPort(), "--set", "greeter.word=fail")) {
            assertThat(broker.get("/health/live").status()).isEqualTo(200);
            assertThat(broker.get("/health/ready").status()).isEqualTo(503);
            assertThat(broker.get("/api/v1/cluster").json().path("waitingFor").asText())
                    .contains("an answer", ":" + silent.getLocalPort());

            Files.createFile(folder.resolve("fail"));

            assertThat(broker.child().awaitExit()).isOne();
            assertThat(broker.child().err()).contains("cannot go on", "on purpose");
        }
    }

    @ParameterizedTest
    @CsvSource({"--mqtt-port, --admin-port", "--admin-port, --mqtt-port"})
    void aBusyPortIsOneLine(String busyFlag, String otherFlag) throws IOException {
        try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Cli.run("serve", "--data-dir", folder, "--ws-port", 0, otherFlag, 0, busyFlag, busy.getLocalPort())
                    .assertFails(1, ":" + busy.getLocalPort(), "in use");
        }
    }

    private void buildPlugin(Path jar) throws IOException {
        Path classes = folder.resolve("classes");
        Path services = Files.createDirectories(classes.resolve("META-INF/services"));
        Files.writeString(services.resolve(Plugin.class.getName()), "Greeter\n");
        Path source = Files.writeString(folder.resolve("Greeter.java"), """
                public class Greeter implements io.skipcast.broker.Plugin {
                    private String word;
                    public String name() { return "greeter"; }
                    public void configure(io.skipcast.broker.ConfigSection own) { word = own.text("word").orElse(""); }
                    public java.util.Map<String, Object> status() { return java.util.Map.of("word", word); }
                    public void start(io.skipcast.broker.PluginContext context) {
                        new Thread(() -> {
                            while (word.equals("fail")) {
                                if (new java.io.File(word).exists()) throw new AssertionError("on purpose");
                                java.util.concurrent.locks.LockSupport.parkNanos(10_000_000);
                            }
                        }).start();
                    }
                    public void beforeDrain() throws Exception { new java.io.File("greeter-drained").createNewFile(); }
                }
                """);
        runTool(
                "javac",
                "-proc:none",
                "-cp",
                System.getProperty("java.class.path"),
                "-d",
                classes.toString(),
                source.toString());
        runTool("jar", "cf", jar.toString(), "-C", classes.toString(), ".");
    }

    private static void runTool(String name, String... arguments) {
        assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }
}
