package io.skipcast.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.testing.Programs;
import io.skipcast.server.testing.Child;
import io.skipcast.server.testing.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the real script in a small checkout, with a Maven and a Java that only record how they were called. */
class LauncherTest {
    private static final String MAVEN = """
            #!/usr/bin/env bash
            echo "$*" >> builds
            [[ -e broken ]] && echo '[ERROR] cannot find symbol' && exit 1
            while [[ $1 != -pl ]]; do shift; done
            mkdir -p "$2/target/maven-archiver" core/target
            echo version=1 > "$2/target/maven-archiver/pom.properties"
            touch "$2/target/$2-1.jar" core/target/core-1.jar
            printf %s "$PWD/core/target/core-1.jar:/lib/other.jar" > "$2/target/runtime.classpath"
            """;

    @TempDir
    Path folder;

    private Path checkout;
    private Path source;

    @BeforeEach
    void makeCheckout() throws IOException {
        Programs.require("bash");
        checkout = folder.toRealPath().resolve("my checkout");
        source = write(checkout.resolve("server/src/main/A.java"), "");
        write(checkout.resolve("pom.xml"), "");
        write(checkout.resolve("server/pom.xml"), "");
        write(checkout.resolve("skipcast"), Files.readString(Machine.CHECKOUT.resolve("skipcast")));
        write(folder.resolve("bin/mvn"), MAVEN);
        write(folder.resolve("my jdk/bin/java"), "#!/usr/bin/env bash\nprintf '%s\\n' $$ \"$PWD\" \"$@\"\n");
        Files.createSymbolicLink(folder.resolve("bin/link"), Path.of("../my checkout/skipcast"));
    }

    @Test
    void becomesJavaInTheCallersDirectory() throws Exception {
        try (Child child = launch("pub", "-m", "two words")) {
            assertThat(child.awaitExit()).as(child.err()).isZero();
            Path copies = checkout.resolve("target/launcher");
            assertThat(child.out().lines())
                    .startsWith(
                            Long.toString(child.process().pid()),
                            folder.toRealPath().resolve("elsewhere").toString())
                    .endsWith(
                            "-Xmx1g",
                            "*",
                            "-cp",
                            copies + "/server-1.jar:" + copies + "/core-1.jar:/lib/other.jar",
                            "io.skipcast.server.Main",
                            "pub",
                            "-m",
                            "two words");
        }
    }

    @Test
    void threeAtOnceBuildOnceAndAChangeBuildsAgain() throws Exception {
        for (Child child : List.of(launch("serve"), launch("serve"), launch("serve"))) {
            assertThat(child.awaitExit()).as(child.err()).isZero();
        }
        assertThat(checkout.resolve("builds")).content().hasLineCount(1).contains("-Dquick -DskipTests -pl server");

        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(10)));
        assertThat(launch("serve").awaitExit()).isZero();
        assertThat(checkout.resolve("builds")).content().hasLineCount(2);
    }

    @ParameterizedTest
    @CsvSource({
        "demo, examples, io.skipcast.examples.demo.Demo",
        "benchmark, benchmarks, io.skipcast.benchmarks.Benchmarks"
    })
    void otherModulesHaveTheirOwnMainClass(String command, String module, String mainClass) throws Exception {
        try (Child child = launch(command, "x")) {
            assertThat(child.awaitExit()).as(child.err()).isZero();
            assertThat(child.out()).contains(module + "-1.jar").endsWith(mainClass + "\nx\n");
        }
    }

    @Test
    void aFailedBuildShowsItsErrorsAndRunsNothing() throws Exception {
        write(checkout.resolve("broken"), "");
        try (Child child = launch("serve")) {
            assertThat(child.awaitExit()).isEqualTo(1);
            assertThat(child.err()).contains("cannot find symbol", "the build failed");
            assertThat(child.out()).isEmpty();
        }
    }

    private Child launch(String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                Stream.concat(Stream.of(folder.resolve("bin/link").toString()), Stream.of(arguments))
                        .toList());
        builder.environment().put("PATH", folder.resolve("bin") + ":" + System.getenv("PATH"));
        builder.environment().put("JAVA_HOME", folder.resolve("my jdk").toString());
        builder.environment().put("JAVA_OPTS", "-Xmx1g *");
        return Child.start(builder, folder.resolve("elsewhere"));
    }

    private static Path write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
        return file;
    }
}
