package io.skipcast.benchmarks.faults;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;

/** What the test did and what its clients saw, with times that match the brokers' logs. */
final class Timeline implements AutoCloseable {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSXXX");

    private final PrintWriter file;

    Timeline(Path folder) throws IOException {
        file = new PrintWriter(Files.newBufferedWriter(folder.resolve("timeline.log")), true);
    }

    void note(String event) {
        file.println(TIME.format(OffsetDateTime.now()) + " " + event);
    }

    /** Also shows the event, as progress. */
    void announce(String event) {
        note(event);
        System.err.println(event);
    }

    @Override
    public void close() {
        file.close();
    }
}
