package io.skipcast.broker.internal.security.refusal;

import io.skipcast.node.stats.LogText;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Logs refusals at a limited rate, from any thread. Each action has its own allowance, so that a flood of denied
 * publishes hides no refused login.
 */
public final class RefusalLog {
    public static final Duration WINDOW = Duration.ofSeconds(10);
    static final int LINES_PER_WINDOW = 20;

    private final Map<String, Allowance> byAction = new ConcurrentHashMap<>();
    private final Consumer<String> output;
    private final LongSupplier nanoTime;

    public RefusalLog() {
        this(LoggerFactory.getLogger(RefusalLog.class)::warn, System::nanoTime);
    }

    RefusalLog(Consumer<String> output, LongSupplier nanoTime) {
        this.output = output;
        this.nanoTime = nanoTime;
    }

    /**
     * Logs one refusal, unless there have been too many. All but the action may hold any text that a client sent.
     *
     * @param action one of a few constants, such as {@code CONNECT} or {@code WebSocket upgrade}
     * @param clientId null where it is not known yet, as is the user
     */
    public void refused(String action, @Nullable String clientId, @Nullable String user, String address, String cause) {
        if (byAction.computeIfAbsent(action, Allowance::new).take()) {
            output.accept("Refused %s: client=%s user=%s address=%s cause=%s"
                    .formatted(
                            action,
                            LogText.quote(clientId),
                            LogText.quote(user),
                            LogText.quote(address),
                            LogText.quote(cause)));
        }
    }

    /** Says how many lines were left out. Call it every {@link #WINDOW}, or the count waits for the next refusal. */
    public void reportOmitted() {
        byAction.values().forEach(Allowance::reportOmitted);
    }

    private final class Allowance {
        private final String action;
        private long windowStartNanos = nanoTime.getAsLong();
        private int written;
        private long omitted;

        Allowance(String action) {
            this.action = action;
        }

        synchronized boolean take() {
            long now = nanoTime.getAsLong();
            if (now - windowStartNanos >= WINDOW.toNanos()) {
                reportOmitted();
                windowStartNanos = now;
                written = 0;
            }
            if (written == LINES_PER_WINDOW) {
                omitted++;
                return false;
            }
            written++;
            return true;
        }

        synchronized void reportOmitted() {
            if (omitted > 0) {
                output.accept("Refused %s: %s more, left out of the log".formatted(action, omitted));
                omitted = 0;
            }
        }
    }
}
