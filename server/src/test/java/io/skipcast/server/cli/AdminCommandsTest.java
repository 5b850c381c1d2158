package io.skipcast.server.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import io.skipcast.server.testing.Cli;
import io.skipcast.server.testing.Embedded;
import io.skipcast.server.testing.Machine;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdminCommandsTest {
    private final Embedded node = Embedded.start("s3cret", builder -> {});

    @AfterEach
    void stop() {
        node.close();
    }

    @Test
    void statusNamesTheLeader() throws IOException {
        assertThat(run("status").output())
                .contains("Broker a is ready")
                .containsPattern("a +ready +leader +no +127.0.0.1:" + node.mqttPort());
        assertThat(run("status", "--json").json().path("leader").asText()).isEqualTo("a");
    }

    @Test
    void clientsAreListedShownAndDisconnected() throws IOException {
        Mqtt5BlockingClient first = node.connect("a/1 +x");
        node.connect("b\u001b[2J\nforged");

        assertThat(run("clients").output()).hasLineCount(3).contains("a/1 +x", "b\\u001b[2J\\u000aforged");
        assertThat(run("clients", "--limit", 1).err()).contains("There are more");
        assertThat(run("clients", "--after", "a/1 +x", "--json").json().path("clients"))
                .hasSize(1);
        assertThat(run("clients", "show", "a/1 +x", "--json")
                        .json()
                        .path("connected")
                        .asBoolean())
                .isTrue();

        run("clients", "disconnect", "a/1 +x").output();
        await().atMost(Machine.PATIENCE).until(() -> !first.getState().isConnected());
        run("clients", "disconnect", "a/1 +x").assertFails(1, "no client of that id");
        run("clients", "show").assertFails(2, "client id");
    }

    @Test
    void drainWaitsForTheEndAndReadinessFails() throws IOException {
        Mqtt5BlockingClient client = node.connect("c");
        assertThat(run("drain").output()).isEqualToIgnoringNewLines("Broker a has stopped.");
        await().atMost(Machine.PATIENCE).until(() -> !client.getState().isConnected());
        assertThat(node.send("GET /health/ready").status()).isEqualTo(503);
    }

    @Test
    void theTokenComesFromAFileToo(@TempDir Path folder) throws IOException {
        Cli.run("status", "--admin", node.admin().url()).assertFails(1, "token is missing", "--token-file");
        Path file = Files.writeString(folder.resolve("token"), "\ufeffs3cret\r\n");
        assertThat(Cli.run("status", "--admin", node.admin().url().getAuthority(), "--token-file", file)
                        .output())
                .contains("leader");
    }

    @Test
    void aWrongAddressIsOneLine() throws IOException {
        try (Socket deaf = Machine.deafPort()) {
            Cli.run("status", "--admin", deaf.getLocalPort()).assertFails(1, "no broker answers", "--admin");
        }
        Cli.run("status", "--admin", node.mqttPort()).assertFails(1, "admin port");
        Cli.run("status", "--admin", "not a url").assertFails(2, "is no address");
    }

    private Cli run(Object... arguments) {
        Object[] all = Stream.concat(
                        Stream.of(arguments), Stream.of("--admin", node.admin().url()))
                .toArray();
        return Cli.runWith("", Map.of("SKIPCAST_ADMIN__TOKEN", "s3cret"), all);
    }
}
