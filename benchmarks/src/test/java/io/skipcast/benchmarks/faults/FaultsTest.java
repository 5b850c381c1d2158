package io.skipcast.benchmarks.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.benchmarks.Benchmarks;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class FaultsTest {
    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void realBrokersLoseNothingThroughFaults() {
        List<String> faults = Stream.of(Fault.KILL, Fault.LONG_FREEZE, Fault.CUT, Fault.ROLLING_REPLACE, Fault.KILL_ALL)
                .filter(Fault::isPossibleHere)
                .map(Fault::toString)
                .toList();
        StringWriter report = new StringWriter();

        int status = Benchmarks.commandLine()
                .setOut(new PrintWriter(report, true))
                .execute(
                        "faults",
                        "--seed",
                        "1",
                        "--rate",
                        "120",
                        "--backlog",
                        "2",
                        "--relays",
                        "--only",
                        String.join(",", faults));

        assertThat(report.toString()).contains("PASSED after " + faults.size() + " faults");
        assertThat(status).isZero();
        assertThat(ProcessHandle.current().children()).isEmpty();
    }
}
