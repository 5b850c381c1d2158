package io.skipcast.examples.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Java program in a process of its own, with all that it prints in a file. */
public final class Jvm implements AutoCloseable {
    private final Path log;
    private final Process process;

    public Jvm(Path directory, List<Path> classPath, Map<String, String> variables, List<String> arguments)
            throws IOException {
        log = Files.createTempFile(directory, "output", ".log");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Xmx512m",
                "-cp",
                classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator))));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().putAll(variables);
        process = builder.start();
    }

    /** The entries of this JVM's class path that have a match. */
    public static List<Path> classPath(String regex) {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry ->
                        Pattern.compile(regex).matcher(entry.replace('\\', '/')).find())
                .map(Path::of)
                .toList();
    }

    public String output() throws IOException {
        return Files.readString(log, StandardCharsets.ISO_8859_1);
    }

    /** Waits for a line that ends with a match, and gives the match's first group. */
    public String awaitLine(String regex) throws IOException {
        Pattern pattern = Pattern.compile(regex + "\\R");
        await().atMost(Duration.ofSeconds(120)).untilAsserted(() -> {
            if (process.isAlive()) {
                assertThat(output()).containsPattern(pattern);
            }
        });
        assertThat(output()).containsPattern(pattern);
        return pattern.matcher(output()).results().findFirst().orElseThrow().group(1);
    }

    public void type(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
        process.getOutputStream().flush();
    }

    /** Asks it to end, as a service manager would. */
    public void terminate() throws InterruptedException {
        process.destroy();
        assertThat(process.waitFor(60, TimeUnit.SECONDS)).as("it ended").isTrue();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
