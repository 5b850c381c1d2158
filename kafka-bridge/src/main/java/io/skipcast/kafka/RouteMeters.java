package io.skipcast.kafka;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.skipcast.broker.BrokerException;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What operators learn of one route: its meters, its status and its lines in the log. Safe from any thread. */
final class RouteMeters {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaBridge.class);
    private static final String PREFIX = "skipcast.kafka.";
    private static final int LINES_PER_PERIOD = 10;
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final MeterRegistry registry;
    private final String direction;
    private final String route;
    private final Tags tags;
    private final Secrets secrets;
    private final Map<RecordOutcome, LongAdder> outcomes = new EnumMap<>(RecordOutcome.class);
    private final Map<Enum<?>, LongAdder> errors = new HashMap<>();
    private final Map<UndeliverableException.Reason, LongAdder> rejections = new HashMap<>();
    private final LongAdder missed;
    private final Rate rate = new Rate(System::nanoTime);
    private volatile @Nullable Map<String, String> lastError;
    private long periodStartNanos = System.nanoTime();
    private long linesThisPeriod;

    RouteMeters(MeterRegistry registry, String direction, String route, ClientProperties clients) {
        this.registry = registry;
        this.direction = direction;
        this.route = route;
        this.tags = Tags.of("direction", direction, "route", route);
        this.secrets = clients.secrets();
        missed = counter("missed", "Offsets that Kafka deleted before they were read", "direction", direction);
        for (RecordOutcome outcome : RecordOutcome.values()) {
            outcomes.put(outcome, counter("records", "Records and messages, by outcome", "outcome", label(outcome)));
        }
        // Each starts at 0, since Prometheus sees no increase in a counter that first appears at 1.
        for (UndeliverableException.Reason reason : UndeliverableException.Reason.values()) {
            rejections.put(reason, counter("rejected", "Records that cannot be delivered", "reason", label(reason)));
        }
        Stream.<Enum<?>>concat(Stream.of(RouteError.values()), Stream.of(Discontinuity.values()))
                .forEach(kind ->
                        errors.put(kind, counter("errors", "Failures, by what was being done", "kind", label(kind))));
    }

    /** A constant as it is written in meters, headers and the status. */
    static String label(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    void count(RecordOutcome outcome) {
        count(outcome, 1);
    }

    void count(RecordOutcome outcome, int records) {
        requireNonNull(outcomes.get(outcome)).add(records);
        if (outcome == RecordOutcome.DELIVERED) {
            rate.add(records);
        }
    }

    void rejected(UndeliverableException.Reason reason, Supplier<String> line) {
        requireNonNull(rejections.get(reason)).increment();
        warn(line);
    }

    /** Counts and logs a failure, and gives its description. */
    String error(RouteError kind, Throwable failure) {
        return report(kind, failure);
    }

    private String report(Enum<?> kind, Throwable failure) {
        String description = secrets.describe(failure);
        lastError = Map.of(
                "kind", label(kind), "message", description, "at", Instant.now().toString());
        requireNonNull(errors.get(kind)).increment();
        warn(() -> label(kind) + ": " + description);
        return description;
    }

    /** The description of the last failure, or empty. */
    String lastError() {
        Map<String, String> last = lastError;
        return last == null ? "" : last.getOrDefault("message", "");
    }

    String describe(Throwable failure) {
        return secrets.describe(failure);
    }

    void discontinuity(Discontinuity kind, TopicPartition partition, long offsets) {
        if (kind == Discontinuity.RECORDS_DELETED) {
            missed.add(offsets);
        }
        report(kind, new BrokerException(kind.describe(partition, offsets)));
    }

    /** One gauge for each state, which is 1 for the current one. */
    void states(List<Progress.State> all, Supplier<Progress.State> current) {
        all.forEach(state -> Gauge.builder(PREFIX + "state", () -> current.get() == state ? 1 : 0)
                .description("1 for the state that the route is in")
                .tags(tags.and("state", label(state)))
                .register(registry));
    }

    void gauge(String name, String description, Supplier<Number> value) {
        Gauge.builder(PREFIX + name, value).description(description).tags(tags).register(registry);
    }

    LongAdder replayReads() {
        return counter("replay.reads", "Records read from Kafka again, for replays", "direction", direction);
    }

    void pendingBytes(Supplier<Number> value) {
        gauge("pending.bytes", "What awaits the acknowledgement of the cluster or of Kafka", value);
    }

    /** A new map, to which the caller may add. */
    Map<String, Object> status() {
        Map<String, Object> status = new LinkedHashMap<>();
        status.put("route", route);
        status.put("perSecond", rate.perSecond());
        status.put("records", totals(outcomes, 0));
        status.put("rejected", totals(rejections, 1));
        status.put("missed", missed.sum());
        status.put("errors", totals(errors, 1));
        if (lastError != null) {
            status.put("lastError", lastError);
        }
        return status;
    }

    private static Map<String, Long> totals(Map<? extends Enum<?>, LongAdder> counters, long atLeast) {
        Map<String, Long> totals = new TreeMap<>();
        counters.forEach((key, total) -> totals.put(label(key), total.sum()));
        totals.values().removeIf(total -> total < atLeast);
        return totals;
    }

    private LongAdder counter(String name, String description, String tag, String value) {
        LongAdder total = new LongAdder();
        FunctionCounter.builder(PREFIX + name, total, LongAdder::sum)
                .description(description)
                .tags(tags.and(tag, value))
                .register(registry);
        return total;
    }

    /** A topic full of bad records must not fill the disk with their log. */
    private synchronized void warn(Supplier<String> line) {
        long now = System.nanoTime();
        if (now - periodStartNanos > PERIOD_NANOS) {
            periodStartNanos = now;
            linesThisPeriod = 0;
        }
        if (++linesThisPeriod <= LINES_PER_PERIOD) {
            String note = linesThisPeriod == LINES_PER_PERIOD ? " (for a while, more are only counted)" : "";
            LOG.warn("Kafka {} route {}: {}{}", direction, route, line.get(), note);
        }
    }
}
