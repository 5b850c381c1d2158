package io.skipcast.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Port;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PasswdCommandTest {
    @TempDir
    Path folder;

    private record Result(int status, String out, String err) {}

    private static Result run(String input, String... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(
                new ByteArrayInputStream(input.getBytes(UTF_8)),
                new PrintStream(out, true, UTF_8),
                new PrintStream(err, true, UTF_8),
                Map.of());
        return new Result(Skipcast.run(terminal, arguments), out.toString(UTF_8), err.toString(UTF_8));
    }

    @Test
    void aBrokerTakesThePasswordThatWasSetLast() {
        String file = folder.resolve("passwd").toString();
        assertThat(run("old\n", "passwd", file, "zoë").status()).isZero();
        assertThat(run("other\n", "passwd", file, "bob").status()).isZero();
        assertThat(run("nëw one\r\n", "passwd", file, "zoë").status()).isZero();
        assertThat(run("", "passwd", file).out().lines()).containsExactly("zoë", "bob");

        try (Broker broker = Broker.builder()
                .set("mqtt.port", "0")
                .set("auth.password-file", file)
                .start()) {
            String port = String.valueOf(broker.port(Port.MQTT).orElseThrow());
            Function<String, Result> publish = password ->
                    run("", "pub", "-h", "127.0.0.1", "-p", port, "-t", "t", "-m", "m", "-u", "zoë", "-P", password);
            assertThat(publish.apply("nëw one").status()).isZero();
            assertThat(publish.apply("old").status()).isOne();
        }
        assertThat(run("", "passwd", "--delete", file, "zoë").status()).isZero();
        assertThat(run("", "passwd", file).out().lines()).containsExactly("bob");
    }

    @Test
    void aNewFileIsPrivateAndAnOldOneKeepsItsCommentsLinkAndMode() throws IOException {
        assumeTrue(folder.getFileSystem().supportedFileAttributeViews().contains("posix"));
        Path file = folder.resolve("passwd");
        run("secret", "passwd", file.toString(), "ann");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");

        Files.writeString(file, "# staff\r\nann:plain\r\nbob:plain\r\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), file);
        assertThat(run("secret", "passwd", "--iterations", "7", link.toString(), "ann")
                        .err())
                .contains("line 3");
        assertThat(Files.readString(file)).matches("# staff\r\nann:\\$7\\$7\\$\\S+\r\nbob:plain\r\n");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-r-----");
    }

    @Test
    void aMistakeChangesNothing() throws IOException {
        Path file = folder.resolve("passwd");
        run("secret", "passwd", file.toString(), "ann");
        String before = Files.readString(file);
        for (String name : List.of("", "a:b", "#a", " a", "a\nb")) {
            assertThat(run("secret", "passwd", file.toString(), name).err()).contains("a user name cannot");
        }
        assertThat(run("\n", "passwd", file.toString(), "ann").status()).isEqualTo(2);
        assertThat(run("secret", "passwd", "--iterations", "0", file.toString(), "ann")
                        .status())
                .isEqualTo(2);
        assertThat(run("", "passwd", "-D", file.toString(), "bob").err()).contains("has no user bob");
        assertThat(folder.toFile().list()).containsExactly("passwd");

        Files.createFile(folder.resolve("passwd.lock"));
        assertThat(run("secret", "passwd", file.toString(), "bob").err()).contains("another edit is under way");
        assertThat(file).hasContent(before);
    }
}
