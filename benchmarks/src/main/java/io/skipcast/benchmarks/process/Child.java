package io.skipcast.benchmarks.process;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A process that this one started. None outlives this JVM's shutdown, Ctrl-C included. */
public final class Child implements AutoCloseable {
    private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();
    private static boolean shuttingDown;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Child::killAll, "kill-children"));
    }

    private final Process process;
    private final Path log;

    private Child(Process process, Path log) {
        this.process = process;
        this.log = log;
    }

    /** Runs in the log's folder, and appends both output streams to the log. */
    public static synchronized Child start(List<String> command, Path log) {
        if (shuttingDown) {
            throw new RunFailure("interrupted");
        }
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(log.resolveSibling(".").toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        // The caller's own broker settings could point a broker at a real cluster.
        builder.environment().keySet().removeIf(key -> key.startsWith("SKIPCAST_") && !key.equals("SKIPCAST_LOG"));
        try {
            Process process = builder.start();
            RUNNING.removeIf(earlier -> !earlier.isAlive());
            RUNNING.add(process);
            return new Child(process, log);
        } catch (IOException e) {
            throw new RunFailure(String.valueOf(e.getMessage()));
        }
    }

    /** Runs a short command to its end, which must be a success. */
    public static void run(List<String> command, Path log) {
        try (Child child = start(command, log)) {
            if (child.awaitExit() != 0) {
                throw new RunFailure(command.get(0) + " failed; see " + log);
            }
        }
    }

    /** Looks in the folders of {@code BENCHMARK_PEERS}, on the PATH, and where Debian puts servers. */
    public static Optional<String> find(String program) {
        String folders = String.join(
                File.pathSeparator,
                System.getenv().getOrDefault("BENCHMARK_PEERS", ""),
                System.getenv().getOrDefault("PATH", ""),
                "/usr/sbin");
        return Stream.of(folders.split(File.pathSeparator))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> Path.of(folder, program).toAbsolutePath())
                .filter(Files::isExecutable)
                .map(Path::toString)
                .findFirst();
    }

    /** A program of the running JDK. */
    public static String jdk(String program) {
        return Path.of(System.getProperty("java.home"), "bin", program).toString();
    }

    public long pid() {
        return process.pid();
    }

    /** Waits until its log has a match, and returns the pattern's first group. */
    public String awaitOutput(String regex) {
        Pattern pattern = Pattern.compile(regex);
        Wait.until("'" + regex + "' in " + log, () -> {
            requireAlive();
            return pattern.matcher(output()).find();
        });
        return pattern.matcher(output()).results().findFirst().orElseThrow().group(1);
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public void requireAlive() {
        if (!process.isAlive()) {
            throw new RunFailure("a broker ended by itself with status " + process.exitValue() + "; see " + log);
        }
    }

    /** Sends a signal such as STOP, for which Java has no call. */
    public void signal(String name) {
        requireAlive();
        run(List.of("sh", "-c", "kill -" + name + " " + pid()), log);
    }

    public int awaitExit() {
        try {
            if (!process.waitFor(Wait.PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                throw new RunFailure("process " + pid() + " did not end; see " + log);
            }
            return process.exitValue();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RunFailure("interrupted");
        }
    }

    /** Sends SIGKILL, and does not wait. */
    public void kill() {
        process.destroyForcibly();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private String output() {
        try {
            return Files.readString(log, StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            throw new RunFailure(e.toString());
        }
    }

    private static synchronized void killAll() {
        shuttingDown = true;
        RUNNING.forEach(Process::destroyForcibly);
    }
}
