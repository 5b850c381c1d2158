package io.skipcast.benchmarks.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private static final int MESSAGES = 32;

    private final Backlog backlog = new Backlog(1);

    @Test
    void isWholeOnlyWithItsLastMessageAndMayRepeat() {
        deliver(0, 10);
        deliver(5, MESSAGES - 1);
        assertThat(backlog.isWhole()).isFalse();
        deliver(MESSAGES - 1, MESSAGES);
        assertThat(backlog.isWhole()).isTrue();
    }

    @Test
    void aMessageAheadOfItsTurnFailsIt() {
        deliver(1, 2);
        deliver(0, MESSAGES);
        assertThat(backlog.isWhole()).isFalse();
    }

    @Test
    void oneChangedBitFailsIt() {
        byte[] last = Backlog.payload(MESSAGES - 1);
        last[last.length - 1] ^= 1;
        deliver(0, MESSAGES - 1);
        backlog.received(ByteBuffer.wrap(last));
        assertThat(backlog.isWhole()).isFalse();
    }

    private void deliver(int from, int to) {
        IntStream.range(from, to).forEach(number -> backlog.received(ByteBuffer.wrap(Backlog.payload(number))));
    }
}
