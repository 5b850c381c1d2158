package io.skipcast.examples.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.examples.demo.Ledger.Totals;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class DemoTest {
    @Test
    @Timeout(value = 6, unit = TimeUnit.MINUTES)
    void tellsItsWholeStoryLosesNothingAndCleansUp(@TempDir Path temporary, @TempDir Path logs) throws Exception {
        Path log = logs.resolve("demo.log");
        Process demo = new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java",
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + temporary,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Demo.class.getName(),
                        "--seconds=4")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean ended = demo.waitFor(5, TimeUnit.MINUTES);
            String output = Files.readString(log);
            assertThat(ended && demo.exitValue() == 0).as(output).isTrue();
            assertThat(output)
                    .containsSubsequence(
                            "They elected a",
                            "Admin console: http://127.0.0.1:",
                            "Live scoreboard: http://127.0.0.1:",
                            "scores/final crossed the threshold",
                            "A fan on a is cut off",
                            "It is back on b",
                            "from Kafka: 0 missed, 0 repeated",
                            "Stopping the leader, a",
                            "The new leader is b")
                    .containsPattern(" [1-9]\\d* subscribers moved")
                    .containsPattern("scores/final .* 62% +distributed threshold +\\. +\\d+ +\\d+")
                    .containsPattern("[1-9][\\d,]+ delivered, 0 lost, 0 repeated, 0 reordered")
                    .doesNotContain("\033", "ERROR");
            assertThat(temporary).isEmptyDirectory();
        } finally {
            demo.destroyForcibly();
        }
    }

    @Test
    void theLedgerSeesEachKindOfFaultEvenAtTheEnds() {
        Ledger ledger = new Ledger();
        ledger.openAfter(10);
        IntStream.of(9, 12, 14, 13, 14, 17).forEach(ledger::record);
        ledger.closeAt(15);
        assertThat(ledger.totals()).isEqualTo(new Totals(6, 2, 1, 1));
    }

    @Test
    void refusesALengthOfNothing() {
        StringWriter errors = new StringWriter();
        assertThat(new CommandLine(new Demo()).setErr(new PrintWriter(errors)).execute("--seconds", "0"))
                .isEqualTo(2);
        assertThat(errors.toString()).contains("--seconds is from 1");
    }
}
