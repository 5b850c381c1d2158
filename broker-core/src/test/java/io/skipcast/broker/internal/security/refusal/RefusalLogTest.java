package io.skipcast.broker.internal.security.refusal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RefusalLogTest {
    private final List<String> lines = new ArrayList<>();
    private long nanos;
    private final RefusalLog log = new RefusalLog(lines::add, () -> nanos);

    @Test
    void aClientsTextStaysInsideItsField() {
        log.refused("CONNECT", "a\" user=\"root\\", "é\r\n\u001b[2J\u202e%s{}", "127.0.0.1:9", "wrong password");
        log.refused("upgrade", null, null, "127.0.0.1:9", "x".repeat(60_000));

        assertThat(lines)
                .containsExactly(
                        "Refused CONNECT: client=\"a\\\" user=\\\"root\\\\\" user=\"é\\u000D\\u000A\\u001B[2J\\u202E%s{}\""
                                + " address=\"127.0.0.1:9\" cause=\"wrong password\"",
                        "Refused upgrade: client=- user=- address=\"127.0.0.1:9\" cause=\"" + "x".repeat(256)
                                + "\"...");
    }

    @Test
    void aFloodIsCountedAndHidesNoOtherAction() {
        refuse("PUBLISH", RefusalLog.LINES_PER_WINDOW + 7);
        refuse("CONNECT", 1);
        assertThat(lines).hasSize(RefusalLog.LINES_PER_WINDOW + 1);

        lines.clear();
        nanos += RefusalLog.WINDOW.toNanos();
        refuse("PUBLISH", 1);
        assertThat(lines).hasSize(2).startsWith("Refused PUBLISH: 7 more, left out of the log");
    }

    @Test
    void theEndOfAFloodIsReportedOnce() {
        refuse("PUBLISH", RefusalLog.LINES_PER_WINDOW + 3);
        lines.clear();
        log.reportOmitted();
        log.reportOmitted();
        assertThat(lines).containsExactly("Refused PUBLISH: 3 more, left out of the log");
    }

    private void refuse(String action, int times) {
        for (int i = 0; i < times; i++) {
            log.refused(action, "c", "u", "127.0.0.1:9", "no");
        }
    }
}
