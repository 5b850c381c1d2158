package io.skipcast.kafka;

import io.skipcast.broker.Broker;
import io.skipcast.kafka.Progress.State;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** An in route's thread. It is in the group while the broker is ready, and starts a new consumer after any failure. */
final class RouteReader {
    private static final long CHECKPOINT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long READY_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** Longer than a view change takes. A broker that is cut off for longer must not sit on partitions. */
    private static final long LEAVE_AFTER_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final InRoute route;
    private final ClientProperties clients;
    private final Broker broker;
    private final Courier courier;
    private final RouteMeters meters;
    private final StartOffsets start;
    private final Backoff backoff = new Backoff();
    private final Thread thread;
    private volatile Progress progress = Progress.of(State.WAITING);
    private volatile boolean stopping;

    private RouteReader(InRoute route, ClientProperties clients, Broker broker, Courier courier, RouteMeters meters) {
        this.route = route;
        this.clients = clients;
        this.broker = broker;
        this.courier = courier;
        this.meters = meters;
        this.start = new StartOffsets(route.lookBack());
        this.thread = new Thread(this::run, "skipcast-kafka-in-" + route.name());
    }

    static RouteReader start(
            InRoute route, ClientProperties clients, Broker broker, Courier courier, RouteMeters meters) {
        RouteReader reader = new RouteReader(route, clients, broker, courier, meters);
        meters.gauge("lag", "Offsets that this broker's partitions are behind", () -> reader.progress.lag());
        meters.gauge(
                "partitions",
                "Partitions that this broker reads",
                () -> reader.progress.partitions().size());
        meters.gauge("partitions.paused", "Partitions held back for want of room", () -> reader.progress.paused());
        meters.gauge(
                "connected",
                "1 while in the group and hearing Kafka",
                () -> reader.progress.state() == State.RUNNING ? 1 : 0);
        meters.pendingBytes(() -> reader.progress.inFlightBytes());
        reader.thread.setDaemon(true);
        reader.thread.start();
        return reader;
    }

    void requestStop() {
        stopping = true;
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
                progress = Progress.of(State.WAITING);
                LockSupport.parkNanos(READY_CHECK_NANOS);
                continue;
            }
            try {
                progress = Progress.of(State.CONNECTING);
                consume();
            } catch (RuntimeException | Error e) {
                progress = Progress.of(State.CONNECTING);
                meters.error("consume", e);
                rest(backoff.nextNanos());
            }
        }
        progress = Progress.of(State.STOPPED);
    }

    private void consume() {
        KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(clients.forConsumer(broker.name(), route));
        try (GroupMember member = new GroupMember(consumer, route, start, broker, courier, meters)) {
            member.join();
            long readyAt = System.nanoTime();
            long checkedAt = readyAt;
            while (!stopping) {
                member.step();
                long now = System.nanoTime();
                if (broker.isReady()) {
                    readyAt = now;
                } else if (now - readyAt > LEAVE_AFTER_NANOS) {
                    return;
                }
                if (now - checkedAt > CHECKPOINT_NANOS) {
                    checkedAt = now;
                    progress = member.checkpoint();
                    if (progress.state() == State.RUNNING) {
                        backoff.reset();
                    }
                }
            }
        }
    }

    private void rest(long nanos) {
        long until = System.nanoTime() + nanos;
        while (!stopping && System.nanoTime() - until < 0) {
            LockSupport.parkNanos(until - System.nanoTime());
        }
    }
}
