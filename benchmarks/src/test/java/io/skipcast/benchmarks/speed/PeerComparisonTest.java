package io.skipcast.benchmarks.speed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skipcast.benchmarks.Benchmarks;
import io.skipcast.server.bench.Result;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeerComparisonTest {
    private final StringWriter output = new StringWriter();

    @TempDir
    Path folder;

    @Test
    void measuresARealBrokerAndWritesTheReport() {
        int status =
                run("--only persistent --with skipcast --repeats 1 --seconds 1 --warm-up 0 --heap 256m --no-pinning");

        assertThat(status).as("%s", output).isZero();
        assertThat(folder.resolve("peers.md")).content().containsPattern("Persistent, QoS 1 \\| `.*` \\| \\d");
        assertThat(folder.resolve("peers.svg")).content().contains(">Skipcast<");
        assertThat(ProcessHandle.current().children()).isEmpty();
    }

    @Test
    void anUnknownRowIsRefusedWithTheKnownOnes() {
        assertThat(run("--only fanot")).isEqualTo(2);
        assertThat(output.toString()).contains("'fanot' starts none of [fanout-qos0, ");
    }

    private int run(String flags) {
        List<String> arguments = new ArrayList<>(List.of("peers", "--out", folder.toString()));
        arguments.addAll(List.of(flags.split(" ")));
        PrintWriter writer = new PrintWriter(output, true);
        return Benchmarks.commandLine().setOut(writer).setErr(writer).execute(arguments.toArray(String[]::new));
    }

    @ParameterizedTest
    @CsvSource({"NATS, -p 2 -s 2 -t 300 -n 400", "JETSTREAM, -p 2 -s 2 -t 2 -q 1 -k -n 400"})
    void speaksTheProtocolOf(Product product, String flags) throws IOException {
        assumeTrue(product.missingProgram().isEmpty(), "nats-server is not installed");
        try (Lab lab = new Lab("256m", List.of(), List.of(), false)) {
            Deployment deployment = product.start(lab, 1, true);
            Result result = deployment.run(flags + " -D 60");

            assertThat(deployment.name()).matches(product.title() + " 2\\.\\d+\\.\\d+.*");
            assertThat(result.delivered()).isEqualTo(800);
            assertThat(result.problems()).isEmpty();
            lab.succeed();
        }
    }
}
