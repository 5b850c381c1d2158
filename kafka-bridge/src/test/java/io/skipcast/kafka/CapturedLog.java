package io.skipcast.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

/** All that is printed or logged until it is closed. */
final class CapturedLog implements AutoCloseable {
    private final PrintStream out = System.out;
    private final PrintStream err = System.err;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    CapturedLog() {
        PrintStream capture = new PrintStream(bytes, true, UTF_8);
        System.setOut(capture);
        System.setErr(capture);
    }

    String text() {
        return bytes.toString(UTF_8);
    }

    @Override
    public void close() {
        System.setOut(out);
        System.setErr(err);
        err.print(text());
    }
}
