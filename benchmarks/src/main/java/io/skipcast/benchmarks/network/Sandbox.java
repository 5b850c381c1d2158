package io.skipcast.benchmarks.network;

import io.skipcast.benchmarks.process.Child;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;

/**
 * Runs a benchmark again in a network namespace and a mount namespace of its own. There it can make bridges, firewall
 * rules and mounts that the host never sees. They have no route out, cannot clash with another run's, and end with the
 * run's last process.
 */
public final class Sandbox {
    private static final String OUTER_NAMESPACES = "skipcast.outer-namespaces";
    private static final List<String> UNSHARE = List.of("unshare", "--net", "--mount", "--propagation", "private");
    private static final String TRIAL = "ip link add hub type bridge && ip link add near type veth peer name far"
            + " && iptables -A INPUT -p tcp --dport 1 -j DROP && nsenter --version && ss --version";

    private Sandbox() {}

    /** The property alone does not say so: the namespaces must really differ from those that it names. */
    public static boolean isInside() {
        String outer = System.getProperty(OUTER_NAMESPACES);
        return outer != null && outer.startsWith("net:") && namespaces().noneMatch(outer::contains);
    }

    /** Whether this process is outside, and may make one. That takes Linux, root, iproute2 and iptables. */
    public static boolean canEnter() throws IOException, InterruptedException {
        if (isInside() || Child.find("unshare").isEmpty()) {
            return false;
        }
        List<String> trial = new ArrayList<>(UNSHARE);
        trial.addAll(List.of("sh", "-c", TRIAL));
        ProcessBuilder quiet =
                new ProcessBuilder(trial).redirectErrorStream(true).redirectOutput(Redirect.DISCARD);
        return quiet.start().waitFor() == 0;
    }

    /** Runs this command line inside, and returns its exit status. */
    public static int run(CommandSpec command) throws IOException, InterruptedException {
        List<String> line = new ArrayList<>(UNSHARE);
        line.addAll(List.of("sh", "-c", "ip link set lo up && exec \"$@\"", "sh", Child.jdk("java")));
        line.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        line.add("-D" + OUTER_NAMESPACES + "=" + String.join(",", namespaces().toList()));
        line.addAll(List.of("-cp", System.getProperty("java.class.path")));
        line.add(command.root().userObject().getClass().getName());
        line.addAll(command.root().commandLine().getParseResult().originalArgs());
        Process inside =
                new ProcessBuilder(line).redirectError(Redirect.INHERIT).start();
        // SIGTERM lets it end its brokers.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            inside.toHandle().destroy();
            inside.onExit().join();
        }));
        try (Reader output = inside.inputReader()) {
            output.transferTo(command.commandLine().getOut());
        }
        command.commandLine().getOut().flush();
        return inside.waitFor();
    }

    private static Stream<String> namespaces() {
        return Stream.of("net", "mnt").map(kind -> {
            try {
                return Files.readSymbolicLink(Path.of("/proc/self/ns", kind)).toString();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }
}
