package io.skipcast.server.bench;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** What some processes on this machine have used. */
public final class Usage {
    private Usage() {}

    public static double cpuSeconds(List<Long> pids) {
        return pids.stream()
                .flatMap(pid ->
                        ProcessHandle.of(pid).flatMap(process -> process.info().totalCpuDuration()).stream())
                .mapToDouble(time -> time.toNanos() / 1e9)
                .sum();
    }

    /** Empty without processes, or where there is no Linux to ask. */
    public static OptionalLong residentBytes(List<Long> pids) {
        long kibibytes = 0;
        for (long pid : pids) {
            try (Stream<String> status =
                    Files.lines(Path.of("/proc/" + pid + "/status"), StandardCharsets.ISO_8859_1)) {
                kibibytes += status.filter(line -> line.startsWith("VmRSS:"))
                        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                        .sum();
            } catch (IOException e) {
                return OptionalLong.empty();
            }
        }
        return kibibytes == 0 ? OptionalLong.empty() : OptionalLong.of(kibibytes << 10);
    }
}
