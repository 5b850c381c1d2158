package io.skipcast.broker.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;

/** What is logged while it is open. The tests' logger writes to standard error. */
public final class LogCapture implements AutoCloseable {
    private final PrintStream original = System.err;
    private final ByteArrayOutputStream captured = new ByteArrayOutputStream();

    public LogCapture() {
        System.setErr(new PrintStream(captured, true, UTF_8));
    }

    public List<String> lines() {
        return captured.toString(UTF_8).lines().toList();
    }

    public void awaitLine(String... parts) {
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(20))
                .untilAsserted(() ->
                        assertThat(lines()).anySatisfy(line -> assertThat(line).contains(parts)));
    }

    @Override
    public void close() {
        System.setErr(original);
        original.print(captured.toString(UTF_8));
    }
}
