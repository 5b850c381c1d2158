package io.skipcast.benchmarks.speed;

import io.skipcast.server.bench.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;

/** What the JIT compilers of some JVMs have cost. On one core they take half of it for as long as they have work. */
final class Compilers {
    private static final double TICKS_PER_SECOND = 100;

    // Among the fields of /proc/PID/task/TID/stat that follow the thread's name.
    private static final int USER_TICKS = 11;
    private static final int SYSTEM_TICKS = 12;

    /** Up to this share of its CPU time, a JVM counts as warm. */
    static final double WARM_SHARE = 0.1;

    private Compilers() {}

    /** Starts a watch, which gives the compilers' share of all the CPU time since. */
    static DoubleSupplier watch(List<Long> pids) {
        double compilersBefore = cpuSeconds(pids);
        double allBefore = Usage.cpuSeconds(pids);
        return () -> (cpuSeconds(pids) - compilersBefore) / (Usage.cpuSeconds(pids) - allBefore);
    }

    /** NaN where there is no Linux to ask. */
    static double cpuSeconds(List<Long> pids) {
        long ticks = 0;
        for (long pid : pids) {
            try (Stream<Path> threads = Files.list(Path.of("/proc/" + pid + "/task"))) {
                ticks += threads.mapToLong(Compilers::ticksIfCompiler).sum();
            } catch (IOException e) {
                return Double.NaN;
            }
        }
        return ticks / TICKS_PER_SECOND;
    }

    private static long ticksIfCompiler(Path thread) {
        try {
            String stat = Files.readString(thread.resolve("stat"));
            String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ");
            return stat.contains("CompilerThre")
                    ? Long.parseLong(fields[USER_TICKS]) + Long.parseLong(fields[SYSTEM_TICKS])
                    : 0;
        } catch (IOException threadHasEnded) {
            return 0;
        }
    }
}
