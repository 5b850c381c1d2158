package io.skipcast.benchmarks.speed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skipcast.benchmarks.Benchmarks;
import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.Ports;
import io.skipcast.benchmarks.process.Scratch;
import io.skipcast.localkafka.LoopbackPorts;
import io.skipcast.server.bench.Load;
import io.skipcast.server.bench.Target;
import io.skipcast.server.bench.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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

    @Test
    void speaksNats() throws IOException {
        String server = Child.find("nats-server").orElse(null);
        assumeTrue(server != null, "nats-server is not installed");
        int port = LoopbackPorts.next();
        try (Scratch scratch = new Scratch("nats");
                Child nats = Child.start(
                        List.of(server, "-a", Ports.HOST, "-p", "" + port),
                        scratch.path().resolve("log"))) {
            await().until(() -> Files.readString(scratch.path().resolve("log")).contains("Server is ready"));
            try (Load load = new Load(
                    Target.of(List.of("-P", "" + port)).speaking(Nats::new),
                    Workload.of("-p 2 -s 2 -t 300 -n 400"),
                    line -> {})) {
                assertThat(load.run().delivered()).isEqualTo(800);
            }
            scratch.succeed();
        }
    }
}
