package io.skipcast.benchmarks.kafka;

import java.io.IOException;
import java.time.Duration;

/** One way of reading a topic from its beginning. */
interface Reader extends AutoCloseable {
    /** How long a reader goes without a record before the run fails. */
    Duration PATIENCE = Duration.ofSeconds(30);

    /** Reads until the tally is complete. */
    void read(ReaderTally tally) throws IOException;

    @Override
    void close() throws IOException;
}
