package io.skipcast.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.testing.TestCluster;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs an application in a JVM of its own, on the jars of Boot 3 that the build has put in {@code target}. */
class Boot3Test {
    @TempDir
    private Path directory;

    @Test
    void onTheVersionsThatBootManagesItNamesTheLinesToAdd() throws Exception {
        assertThat(run(1, List.of("boot3", "boot3-too-old"), "(spring|netty|kafka-clients|hazelcast)-.*"))
                .contains("<netty.version>" + LibraryVersions.NETTY + "</netty.version>")
                .contains("<kafka.version>" + LibraryVersions.KAFKA + "</kafka.version>")
                .contains("<hazelcast.version>" + LibraryVersions.HAZELCAST + "</hazelcast.version>")
                .doesNotContain("NoClassDefFoundError");
    }

    @Test
    void withThoseLinesItRunsAClusteredBrokerAndItsListeners() throws Exception {
        assertThat(System.getProperty("java.class.path"))
                .contains(
                        "hazelcast-" + LibraryVersions.HAZELCAST,
                        "netty-transport-" + LibraryVersions.NETTY,
                        "kafka-clients-" + LibraryVersions.KAFKA);
        int port = TestCluster.freePort();
        assertThat(run(
                        0,
                        List.of("boot3"),
                        "spring-.*",
                        "--skipcast.mqtt.port=0",
                        "--skipcast.cluster.join=127.0.0.1:" + port,
                        "--skipcast.cluster.port=" + port,
                        "--skipcast.cluster.link-port=0",
                        "--skipcast.cluster.bootstrap-size=1"))
                .contains("hello from Boot 3.5");
    }

    /** The folders' jars come first, and so hide the newer versions that are not left out. */
    private String run(int status, List<String> folders, String leftOut, String... arguments)
            throws IOException, InterruptedException {
        String classPath = Stream.concat(
                        folders.stream().map(folder -> "target/" + folder + "/*"),
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                                .filter(entry -> !new File(entry).getName().matches(leftOut)))
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(List.of(
                System.getProperty("java.home") + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx256m",
                "-Dhazelcast.phone.home.enabled=false",
                "-Dhz.network.join.auto-detection.enabled=false",
                "-cp",
                classPath,
                Boot3Application.class.getName(),
                "--spring.main.banner-mode=off"));
        command.addAll(List.of(arguments));
        Path output = directory.resolve("output");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
            assertThat(process.exitValue()).as(Files.readString(output)).isEqualTo(status);
            return Files.readString(output);
        } finally {
            process.destroyForcibly();
        }
    }
}
