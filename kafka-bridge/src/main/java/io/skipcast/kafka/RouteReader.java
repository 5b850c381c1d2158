package io.skipcast.kafka;

import io.skipcast.broker.Broker;
import io.skipcast.broker.PluginContext;
import io.skipcast.kafka.Progress.State;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** An in route's thread. It is in the group while the broker is ready, and starts a new consumer after any failure. */
final class RouteReader {
    private static final long CHECKPOINT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long READY_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** Longer than a view change takes. A broker that is cut off for longer must not sit on partitions. */
    private static final long LEAVE_AFTER_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final InRoute route;
    private final ClientProperties clients;
    private final PluginContext context;
    private final Broker broker;
    private final RecordPublisher publisher;
    private final RouteMeters meters;
    private final StartOffsets start;
    private final Backoff backoff = new Backoff();
    private final Thread thread;
    private volatile Progress progress = Progress.of(State.WAITING, "the broker is not ready");
    private volatile boolean stopping;
    private volatile @Nullable RouteAdmin joining;

    private RouteReader(
            InRoute route,
            ClientProperties clients,
            PluginContext context,
            RecordPublisher publisher,
            RouteMeters meters) {
        this.route = route;
        this.clients = clients;
        this.context = context;
        this.broker = context.broker();
        this.publisher = publisher;
        this.meters = meters;
        this.start = new StartOffsets(route, meters);
        this.thread = new Thread(this::run, "skipcast-kafka-in-" + route.name());
        thread.setUncaughtExceptionHandler((dead, failure) -> context.fail(failure));
    }

    static RouteReader start(
            InRoute route,
            ClientProperties clients,
            PluginContext context,
            RecordPublisher publisher,
            RouteMeters meters) {
        RouteReader reader = new RouteReader(route, clients, context, publisher, meters);
        meters.gauge("lag", "Offsets that this broker's partitions are behind", () -> reader.progress.lag());
        meters.gauge(
                "partitions",
                "Partitions that this broker reads",
                () -> reader.progress.partitions().size());
        meters.gauge("partitions.paused", "Partitions held back for want of room", () -> reader.progress.paused());
        meters.gauge(
                "connected",
                "1 while in the group and hearing Kafka",
                () -> reader.progress.state().isConnected() ? 1 : 0);
        meters.states(List.of(State.values()), () -> reader.progress.state());
        meters.pendingBytes(() -> reader.progress.inFlightBytes());
        reader.thread.setDaemon(true);
        reader.thread.start();
        return reader;
    }

    void requestStop() {
        stopping = true;
        Optional.ofNullable(joining).ifPresent(RouteAdmin::close);
        LockSupport.unpark(thread);
    }

    /** Every wait of the thread has a limit, so this one ends. */
    void awaitStop() throws InterruptedException {
        thread.join();
    }

    Map<String, Object> status() {
        Progress now = progress;
        Map<String, Object> status = meters.status();
        status.put("state", RouteMeters.label(now.state()));
        status.put("cause", now.cause());
        status.put("group", route.group());
        status.put("lag", now.lag());
        status.put(
                "partitions",
                now.partitions().stream().map(Progress.Partition::status).toList());
        return status;
    }

    private void run() {
        while (!stopping) {
            if (!broker.isReady()) {
                progress = Progress.of(State.WAITING, "the broker is not ready");
                LockSupport.parkNanos(READY_CHECK_NANOS);
                continue;
            }
            try {
                if (!backoff.isFailing()) {
                    progress = Progress.of(State.CONNECTING, "it has yet to reach Kafka");
                }
                consume();
            } catch (RuntimeException e) {
                if (!stopping) {
                    progress = Progress.of(State.CONNECTING, meters.error(RouteError.CONSUME, e));
                }
                rest(backoff.nextNanos());
            }
        }
        progress = Progress.of(State.STOPPED, "the broker is closing");
    }

    private void consume() {
        try (RouteAdmin admin = new RouteAdmin(clients.forAdmin(broker.name(), route.name()), route);
                GroupMember member = new GroupMember(clients, admin, route, start, context, publisher, meters)) {
            join(member, admin);
            long readyAt = System.nanoTime();
            long checkedAt = readyAt;
            while (!stopping) {
                member.step();
                long now = System.nanoTime();
                if (broker.isReady() && member.isOutdated()) {
                    return;
                } else if (broker.isReady()) {
                    readyAt = now;
                } else if (now - readyAt > LEAVE_AFTER_NANOS) {
                    return;
                }
                if (now - checkedAt > CHECKPOINT_NANOS) {
                    checkedAt = now;
                    progress = member.checkpoint();
                    if (progress.state().isConnected()) {
                        backoff.reset();
                    }
                }
            }
        }
    }

    /** A stop does not wait for a Kafka that is out of reach. */
    private void join(GroupMember member, RouteAdmin admin) {
        joining = admin;
        try {
            if (!stopping) {
                member.join();
            }
        } finally {
            joining = null;
        }
    }

    private void rest(long nanos) {
        long until = System.nanoTime() + nanos;
        while (!stopping && System.nanoTime() - until < 0) {
            LockSupport.parkNanos(until - System.nanoTime());
        }
    }
}
