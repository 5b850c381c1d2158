package io.skipcast.server.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.skipcast.server.admin.Json;
import io.skipcast.server.cli.Skipcast;
import io.skipcast.server.cli.Terminal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.stream.Stream;

/** The outcome of a command that ran in this JVM. */
public record Cli(int status, String out, String err) {
    public static Cli run(Object... arguments) {
        return runWith("", Map.of(), arguments);
    }

    public static Cli runWith(String input, Map<String, String> environment, Object... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(
                new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)),
                new PrintStream(out, true, StandardCharsets.UTF_8),
                new PrintStream(err, true, StandardCharsets.UTF_8),
                environment);
        int status =
                Skipcast.run(terminal, Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
        return new Cli(status, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
    }

    /** The output of a command that must have succeeded. */
    public String output() {
        assertThat(status).as(err).isZero();
        return out;
    }

    public JsonNode json() throws IOException {
        return Json.read(output());
    }

    public void assertFails(int expectedStatus, String... words) {
        assertThat(err).startsWith("skipcast: ").hasLineCount(1).contains(words);
        assertThat(status).as(err).isEqualTo(expectedStatus);
    }
}
