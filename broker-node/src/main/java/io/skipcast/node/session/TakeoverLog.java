package io.skipcast.node.session;

import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.rpc.Clock;
import io.skipcast.node.stats.LogText;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Names the client ids that are taken over again and again, as happens when two clients share one. */
final class TakeoverLog {
    private static final Logger LOG = LoggerFactory.getLogger(TakeoverLog.class);
    private static final long PERIOD_MILLIS = 60_000;
    private static final int FLAPPING_TAKEOVERS = 5;
    private static final int LINES_PER_PERIOD = 10;
    private static final int MAX_COUNTED_IDS = 10_000;

    private final Clock clock;
    /** By the id as it is logged, which is short. */
    private final Map<String, Integer> takeovers = new HashMap<>();

    private long periodEndMillis = Long.MIN_VALUE;
    private int lines;

    TakeoverLog(Clock clock) {
        this.clock = clock;
    }

    void takenOver(ConnectRequest loser) {
        if (clock.millis() >= periodEndMillis) {
            periodEndMillis = clock.millis() + PERIOD_MILLIS;
            lines = 0;
            takeovers.clear();
        }
        if (takeovers.size() == MAX_COUNTED_IDS) {
            // When a whole fleet reconnects, each id comes once.
            takeovers.values().removeIf(count -> count < FLAPPING_TAKEOVERS);
        }
        String clientId = LogText.quote(loser.clientId());
        if (lines < LINES_PER_PERIOD && takeovers.merge(clientId, 1, Integer::sum) == FLAPPING_TAKEOVERS) {
            lines++;
            LOG.warn(
                    "The client id {} is flapping: it has been taken over {} times within a minute, last from the client at {}. Give each client its own id.",
                    clientId,
                    FLAPPING_TAKEOVERS,
                    loser.address());
        }
    }
}
