package io.skipcast.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.testing.Programs;
import io.skipcast.server.testing.Child;
import io.skipcast.server.testing.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the real script, pinned to a distribution whose Maven only prints its arguments. */
class MavenWrapperTest {
    @TempDir
    Path folder;

    private Path archive;

    @BeforeEach
    void publishADistribution() throws Exception {
        Programs.require("tar");
        write("apache-maven-1/bin/mvn", "#!/bin/sh\nprintf '%s\\n' pinned \"$@\"\n");
        archive = write("repository/org/apache/maven/apache-maven/1/apache-maven-1-bin.tar.gz", "");
        Machine.run(folder, "tar", "czf", archive, "apache-maven-1");
        byte[] checksum = MessageDigest.getInstance("SHA-512").digest(Files.readAllBytes(archive));
        write(
                "mvnw",
                Files.readString(Machine.CHECKOUT.resolve("mvnw"))
                        .replaceFirst("version=.+", "version=1")
                        .replaceFirst("sha512=.+", "sha512=" + HexFormat.of().formatHex(checksum)));
        write("bin/mvn", "#!/bin/sh\ncp '" + archive + "' .\n");
    }

    @Test
    void theInstalledMavenDownloadsItOnce() throws Exception {
        for (Child child : List.of(launch(Map.of()), launch(Map.of()), launch(Map.of()))) {
            assertRan(child);
        }
        Files.delete(archive);
        assertRan(launch(Map.of()));
    }

    @Test
    void aRepositoryThatIsNamedComesFirst() throws Exception {
        Programs.require("curl");
        write("bin/mvn", "#!/bin/sh\nexit 1\n");
        assertRan(launch(
                Map.of("MVNW_REPOURL", folder.resolve("repository").toUri().toString())));
    }

    @Test
    void aDownloadWithAnotherChecksumIsNeitherRunNorKept() throws Exception {
        Files.writeString(archive, "damaged");
        try (Child child = launch(Map.of())) {
            assertThat(child.awaitExit()).isEqualTo(1);
            assertThat(child.err()).contains("does not have the pinned checksum");
        }
        assertThat(folder.resolve("my home/.m2/wrapper/skipcast")).isEmptyDirectory();
    }

    private static void assertRan(Child child) throws Exception {
        try (child) {
            assertThat(child.awaitExit()).as(child.err()).isZero();
            assertThat(child.out().lines()).containsExactly("pinned", "two words");
        }
    }

    private Child launch(Map<String, String> variables) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(folder.resolve("mvnw").toString(), "two words");
        builder.environment().remove("MVNW_REPOURL");
        builder.environment().put("HOME", folder.resolve("my home").toString());
        builder.environment().put("PATH", folder.resolve("bin") + ":" + System.getenv("PATH"));
        builder.environment().putAll(variables);
        return Child.start(builder, folder);
    }

    private Path write(String name, String text) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
        return file;
    }
}
