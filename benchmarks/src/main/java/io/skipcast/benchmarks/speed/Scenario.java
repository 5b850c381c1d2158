package io.skipcast.benchmarks.speed;

import io.skipcast.benchmarks.process.RunFailure;
import io.skipcast.server.bench.Result;
import io.skipcast.server.bench.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.DoubleSupplier;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A measurement in a {@link Lab}, which prints Markdown. It fails if Skipcast loses, repeats or reorders a message. */
@Command(mixinStandardHelpOptions = true, showDefaultValues = true)
abstract class Scenario implements Callable<Integer> {
    static final String FAN_OUT = "-s 1000 -w 100";
    static final String PAIRS = "-p 500 -s 500 -t 500 -w 16";
    static final String THROUGHPUT = "thousand deliveries per CPU-second";

    interface Step {
        void run() throws IOException;
    }

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    @Option(names = "--repeats", description = "Runs of each measurement.")
    int repeats = 3;

    @Option(names = "--seconds", description = "The measured time of a run, after a lead-in of half that.")
    double seconds = 3;

    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            description = "After this long for each JVM, a warm-up starts no more rounds.")
    double warmUpSeconds = 60;

    @Option(names = "--heap", paramLabel = "SIZE", description = "The heap of each broker's JVM.")
    private String heap;

    @Option(
            names = "--jvm-flag",
            paramLabel = "FLAG",
            description = "A flag for the brokers' JVMs, such as a profiler's.")
    private List<String> jvmFlags = new ArrayList<>();

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting for Skipcast.")
    private List<String> settings = new ArrayList<>();

    @Option(names = "--no-pinning", description = "Let the brokers and the load run on any core.")
    private boolean unpinned;

    @Option(names = "--keep-logs", description = "Keep the brokers' logs, even if all goes well.")
    boolean keepLogs;

    @Option(names = "--out", paramLabel = "FOLDER", description = "Where the report is also written.")
    Path out = Path.of("target", "benchmarks");

    private final Set<String> problems = new LinkedHashSet<>();
    private boolean failed;

    Scenario(String heap) {
        this.heap = heap;
    }

    abstract String measure(Lab lab) throws IOException;

    @Override
    public final Integer call() {
        require(
                repeats >= 1 && seconds > 0 && warmUpSeconds >= 0,
                "--repeats and --seconds are positive, and --warm-up is not negative");
        validate();
        try (Lab lab = new Lab(heap, jvmFlags, settings, !unpinned)) {
            Files.createDirectories(out);
            spec.commandLine().getOut().println(save(lab, measure(lab)));
            if (!failed && !keepLogs) {
                lab.succeed();
            }
            return failed ? ExitCode.SOFTWARE : ExitCode.OK;
        } catch (IOException e) {
            throw new RunFailure(e.toString());
        }
    }

    /** Adds the machine and the notes so far to some results, and writes them as the report. */
    final String save(Lab lab, String results) throws IOException {
        String report = results + "\n" + lab.describe() + "\n"
                + problems.stream().map(problem -> "\n- " + problem).collect(Collectors.joining());
        Files.writeString(out.resolve(spec.name() + ".md"), report.strip() + "\n");
        return report;
    }

    /** Checks a scenario's own options, before anything starts. */
    void validate() {}

    final void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new ParameterException(spec.commandLine(), otherwise);
        }
    }

    /** Something that the reader of the report should know, and that does not fail the run. */
    final void note(String problem) {
        if (problems.add(problem)) {
            progress(problem);
        }
    }

    final void fail(String problem) {
        problems.add(problem);
        failed = true;
    }

    /** A peer's faults are reported, and Skipcast's also fail the run. */
    final Result checked(Deployment deployment, String flags, Result result) {
        if (!result.problems().isEmpty()) {
            problems.add(deployment.name() + " under `" + flags + "`: " + String.join(", ", result.problems()));
            failed |= !deployment.brokers().isEmpty();
        }
        return result;
    }

    /** The flags may set a lead-in of their own. */
    final Result runTimed(Deployment deployment, Target target, String flags) throws IOException {
        return shown(
                deployment,
                flags,
                checked(
                        deployment,
                        flags,
                        deployment.run(target, "-W " + seconds / 2 + " -d " + seconds + " -D 15 " + flags)));
    }

    /** Runs the workloads in turn on a JVM until its compilers are all but done with them. */
    final void warm(Deployment deployment, Target target, List<String> workloads) throws IOException {
        warm(deployment, () -> {
            for (String flags : workloads) {
                checked(deployment, flags, deployment.run(target, flags + " -W 0 -D 30 -d " + seconds));
            }
        });
    }

    final void warm(Deployment deployment, Step round) throws IOException {
        long startNanos = System.nanoTime();
        double elapsed = 0;
        double compilerShare = deployment.kind() == Deployment.Kind.JVM ? 1 : 0;
        // The share is negative if a compiler thread has ended, and NaN if it is unknown.
        while (!(compilerShare >= 0 && compilerShare <= Compilers.WARM_SHARE)
                && elapsed < warmUpSeconds * deployment.pids().size()) {
            DoubleSupplier watch = Compilers.watch(deployment.pids());
            round.run();
            compilerShare = watch.getAsDouble();
            elapsed = (System.nanoTime() - startNanos) / 1e9;
            progress(String.format(
                    Locale.ROOT,
                    "warming %s: %.0f s, compilers %.0f%%",
                    deployment.name(),
                    elapsed,
                    100 * compilerShare));
        }
        if (compilerShare > Compilers.WARM_SHARE) {
            problems.add(deployment.name() + " was still compiling when a warm-up reached its limit");
        }
    }

    static Result shown(Deployment deployment, String flags, Result result) {
        progress(String.format(
                Locale.ROOT,
                "%-17s %-42s %,11.0f/s, %,7.0f k per CPU-s; busy: broker %3.0f%%, load %3.0f%%",
                deployment.name(),
                flags,
                result.deliveriesPerSecond(),
                throughput(result),
                100 * Objects.requireNonNullElse(result.brokerCpuShare(), 0.0),
                100 * result.loadCpuShare()));
        return result;
    }

    /** In thousands of deliveries per CPU-second of the broker. */
    static double throughput(Result result) {
        return Objects.requireNonNullElse(result.deliveriesPerCpuSecond(), 0.0) / 1e3;
    }

    static String ratio(double figure, double baseline) {
        return String.format(Locale.ROOT, "%.2f×", figure / baseline);
    }

    static void progress(String line) {
        System.err.println(line);
    }
}
