package io.skipcast.benchmarks.speed;

import io.skipcast.benchmarks.process.Agreement;
import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.Ports;
import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.benchmarks.process.Scratch;
import io.skipcast.benchmarks.process.ServeProcess;
import io.skipcast.benchmarks.process.Wait;
import io.skipcast.benchmarks.speed.Deployment.Kind;
import io.skipcast.broker.internal.config.Setting;
import io.skipcast.server.bench.Usage;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The machine of one run: the brokers on one core, this JVM's load on another, and a folder for their files. */
final class Lab implements AutoCloseable {
    private static final int RESIDENT_READINGS = 3;

    private final Scratch scratch;
    private final List<String> pinning = new ArrayList<>();
    private final List<String> jvmFlags = new ArrayList<>();
    private final List<Child> started = new ArrayList<>();
    private final List<String> settings;
    private final List<Integer> cores = allowedCores();
    private int folders;

    Lab(String heap, List<String> extraJvmFlags, List<String> settings, boolean pin) throws IOException {
        this.settings = settings;
        scratch = new Scratch("benchmark");
        // With the whole heap resident from the start, a growing resident set means memory outside the heap.
        jvmFlags.addAll(List.of("-Xms" + heap, "-Xmx" + heap, "-XX:+AlwaysPreTouch"));
        jvmFlags.addAll(extraJvmFlags);
        Optional<String> taskset = Child.find("taskset");
        if (pin && taskset.isPresent() && cores.size() >= 2) {
            String self = Long.toString(ProcessHandle.current().pid());
            Child.run(
                    List.of(
                            taskset.get(),
                            "-a",
                            "-c",
                            "-p",
                            cores.get(cores.size() - 1).toString(),
                            self),
                    toolLog());
            pinning.addAll(List.of(taskset.get(), "-c"));
        }
    }

    String describe() {
        return "%d cores of %s, %s, Java %s. %s."
                .formatted(
                        cores.isEmpty() ? Runtime.getRuntime().availableProcessors() : cores.size(),
                        field(Path.of("/proc/cpuinfo"), "model name").orElse(System.getProperty("os.arch")),
                        System.getProperty("os.name"),
                        Runtime.version().feature(),
                        pinning.isEmpty()
                                ? "Nothing is pinned"
                                : "The brokers share one core, and the load has another");
    }

    Path newFolder(String name) throws IOException {
        return Files.createDirectory(scratch.path().resolve(++folders + "-" + name));
    }

    /** A file that is the same for the whole run. */
    Path file(String name) {
        return scratch.path().resolve(name);
    }

    Path toolLog() {
        return file("tools.log");
    }

    /** What the run's Skipcast brokers have for a setting. */
    String setting(Setting<?> setting) {
        String start = setting.key() + "=";
        return settings.stream()
                .filter(given -> given.startsWith(start))
                .map(given -> given.substring(start.length()))
                .reduce(setting.standaloneDefault(), (earlier, later) -> later);
    }

    List<String> java() {
        return java(1);
    }

    List<String> pinned(String... command) {
        return pinned(1, List.of(command));
    }

    Deployment skipcast(int size, String... extraSettings) throws IOException {
        if (size == 1) {
            return skipcast(1, java(1), List.of(extraSettings));
        }
        Deployment cluster = skipcast(size, pinned(cores.size(), jvmSizedFor(1)), List.of(extraSettings));
        lendAllCores(cluster, false);
        return cluster;
    }

    /** One broker with an event loop on each of some cores. */
    Deployment skipcastOnCores(int count) throws IOException {
        return skipcast(1, java(count), List.of("event-loops=" + count));
    }

    Child start(List<String> command, Path log) {
        Child child = Child.start(command, log);
        started.add(child);
        return child;
    }

    /** Starts a peer, and waits until it listens. */
    Child start(List<String> command, Path log, int port) {
        Child child = start(command, log);
        Wait.until("port " + port + " to open; see " + log, () -> {
            child.requireAlive();
            return Ports.isListening(port);
        });
        return child;
    }

    /** Lets the brokers use the load's core too, or confines them again. Their compilers finish sooner with it. */
    void lendAllCores(Deployment deployment, boolean lent) {
        if (!pinning.isEmpty()) {
            String allowed = firstCores(lent ? cores.size() : 1);
            for (Child process : deployment.processes()) {
                List<String> command = List.of(pinning.get(0), "-a", "-c", "-p", allowed, Long.toString(process.pid()));
                // A thread that ends meanwhile fails taskset, and one that starts may escape it, hence two passes.
                Wait.until("taskset to succeed; see " + toolLog(), () -> {
                    process.requireAlive();
                    return IntStream.range(0, 2).allMatch(pass -> succeeds(command));
                });
            }
        }
    }

    /** The live heap after a full collection. */
    long liveHeapBytes(Child jvm) throws IOException {
        Path histogram = scratch.path().resolve("histogram-" + jvm.pid() + ".txt");
        Files.deleteIfExists(histogram);
        Child.run(jcmd(jvm, "GC.class_histogram"), histogram);
        return field(histogram, "Total")
                .map(total -> Long.parseLong(total.split(" +")[1]))
                .orElseThrow(() -> new RunFailure("jcmd gave no total; see " + histogram));
    }

    /** A figure whose growth is the memory that a deployment has taken: its resident set, and a JVM's live heap. */
    long footprintBytes(Deployment deployment) throws IOException {
        if (deployment.kind() != Kind.JVM) {
            return residentBytes(deployment);
        }
        long heapBytes = 0;
        for (Child jvm : deployment.processes()) {
            heapBytes += liveHeapBytes(jvm);
        }
        // Any one reading may fall in the middle of a compilation.
        long lowestBytes = Long.MAX_VALUE;
        for (int reading = 0; reading < RESIDENT_READINGS; reading++) {
            deployment.processes().forEach(this::releaseCompilerMemory);
            lowestBytes = Math.min(lowestBytes, residentBytes(deployment));
        }
        return heapBytes + lowestBytes;
    }

    void succeed() {
        scratch.succeed();
    }

    @Override
    public void close() {
        started.forEach(Child::close);
        scratch.close();
    }

    /** A compilation borrows tens of megabytes, which the JVM frees within 5 s, and the C library only when asked. */
    private void releaseCompilerMemory(Child jvm) {
        Wait.hold(Duration.ofSeconds(6));
        Child.run(jcmd(jvm, "System.trim_native_heap"), toolLog());
    }

    private static long residentBytes(Deployment deployment) {
        return Usage.residentBytes(deployment.pids()).orElseThrow(() -> new RunFailure("measuring memory needs Linux"));
    }

    private static List<String> jcmd(Child jvm, String command) {
        return List.of(Child.jdk("jcmd"), "-J-XX:TieredStopAtLevel=1", Long.toString(jvm.pid()), command);
    }

    private Deployment skipcast(int size, List<String> java, List<String> extraSettings) throws IOException {
        Path folder = newFolder("skipcast");
        List<ServeProcess> brokers = IntStream.rangeClosed(1, size)
                .mapToObj(i -> new ServeProcess("b" + i, folder, java))
                .toList();
        for (ServeProcess broker : brokers) {
            if (size > 1) {
                broker.join(brokers.stream().map(ServeProcess::clusterPort).toList());
            }
            extraSettings.forEach(broker::set);
            settings.forEach(broker::set);
            broker.start();
            started.add(broker.child());
        }
        if (size > 1) {
            Agreement.awaitReplicated(brokers);
        } else {
            Agreement.await(brokers);
        }
        return new Deployment(
                "Skipcast",
                brokers.stream().map(ServeProcess::child).toList(),
                brokers.stream().map(ServeProcess::mqttPort).toList(),
                Kind.JVM,
                brokers);
    }

    private List<String> java(int coreCount) {
        return pinned(coreCount, jvmSizedFor(coreCount));
    }

    /** The count fixes the collector and the event loops, whichever cores the JVM is given later. */
    private List<String> jvmSizedFor(int coreCount) {
        List<String> command = new ArrayList<>(List.of(Child.jdk("java")));
        if (!pinning.isEmpty()) {
            command.add("-XX:ActiveProcessorCount=" + coreCount);
        }
        command.addAll(jvmFlags);
        return command;
    }

    private boolean succeeds(List<String> command) {
        try (Child tool = Child.start(command, toolLog())) {
            return tool.awaitExit() == 0;
        }
    }

    private List<String> pinned(int coreCount, List<String> command) {
        List<String> all = new ArrayList<>(pinning);
        if (!pinning.isEmpty()) {
            all.add(firstCores(coreCount));
        }
        all.addAll(command);
        return all;
    }

    private String firstCores(int count) {
        return cores.stream().limit(count).map(String::valueOf).collect(Collectors.joining(","));
    }

    /** In a container these need not start at 0. */
    private static List<Integer> allowedCores() {
        return field(Path.of("/proc/self/status"), "Cpus_allowed_list").stream()
                .flatMap(list -> Stream.of(list.split(",")))
                .map(range -> range.split("-"))
                .flatMap(ends -> IntStream.rangeClosed(
                                Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
                        .boxed())
                .toList();
    }

    /** The rest of a file's first line that starts with a name. */
    private static Optional<String> field(Path file, String name) {
        try (Stream<String> lines = Files.lines(file, StandardCharsets.ISO_8859_1)) {
            return lines.filter(line -> line.startsWith(name))
                    .map(line -> line.substring(name.length()).replaceFirst("^[\\s:]+", ""))
                    .findFirst();
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
