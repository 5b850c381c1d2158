package io.skipcast.server.bench;

import java.io.Closeable;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** {@link #prepare}, then {@link #run} once or more, from one thread. The clients stay connected until it is closed. */
public final class Load implements Closeable {
    private static final int CONNECTING_AT_ONCE = 64;
    private static final long SETUP_PATIENCE_NANOS = nanos(60);
    private static final long TICK_NANOS = nanos(0.02);

    private interface Opener {
        LoadClient open(InetSocketAddress address, int index) throws IOException;
    }

    private record Sample(
            long nanos, long published, long delivered, long joins, double brokerCpuSeconds, long ownCpuNanos) {}

    private final Workload workload;
    private final List<Long> pids;
    private final List<InetSocketAddress> publisherAddresses;
    private final List<InetSocketAddress> subscriberAddresses;
    private final Consumer<String> progress;
    private final Hub hub;
    private final Tally tally;
    private final Churn churn;
    private final List<LoadClient> clients = new ArrayList<>();
    private final List<Subscriber> subscribers = new ArrayList<>();
    private Result.@Nullable Setup setup;
    private Schedule schedule = Schedule.NONE;
    private String phase = "connecting";
    private long reportedNanos = System.nanoTime();
    private long reportedDeliveries;

    /**
     * @param progress is told once a second how things stand
     * @throws IllegalArgumentException if the flags make no sense
     */
    public Load(Target target, Workload workload, Consumer<String> progress) throws IOException {
        workload.validate();
        target.validate();
        this.workload = workload;
        this.progress = progress;
        pids = target.pids;
        publisherAddresses = target.publisherAddresses();
        subscriberAddresses = target.subscriberAddresses();
        hub = new Hub(target, workload);
        tally = hub.tally;
        churn = new Churn(hub, subscriberAddresses);
    }

    /** Connects every client, and then subscribes. */
    public Result.Setup prepare() throws IOException {
        OptionalLong bytesBefore = Usage.residentBytes(pids);
        long start = System.nanoTime();
        connect(
                workload.subscribers,
                subscriberAddresses,
                (address, i) -> add(subscribers, new Subscriber(hub, address, i)));
        int publishers = workload.idle ? 0 : workload.publishers;
        connect(
                publishers,
                publisherAddresses,
                (address, i) -> add(hub.publishers, new LoadPublisher(hub, address, i)));
        long connected = System.nanoTime();
        phase = "subscribing";
        long filters = IntStream.range(0, workload.subscribers)
                .mapToLong(hub.layout::filtersOf)
                .sum();
        subscribers.forEach(Subscriber::subscribe);
        require(() -> tally.subscribed == filters);
        long subscribed = System.nanoTime();
        serveFor(workload.settleSeconds);
        Long bytesEach = bytesBefore.isEmpty() || clients.isEmpty()
                ? null
                : (Usage.residentBytes(pids).orElse(0) - bytesBefore.getAsLong()) / clients.size();
        setup = new Result.Setup(
                clients.size(),
                clients.size() * 1e9 / (connected - start),
                filters,
                filters * 1e9 / (subscribed - connected),
                bytesEach);
        return setup;
    }

    public Result run() throws IOException {
        return run(workload.warmUpSeconds, workload.seconds);
    }

    /** Runs for other times than the workload's. The result's counts include those of earlier runs. */
    public Result run(double warmUpSeconds, double seconds) throws IOException {
        Result.Setup prepared = setup == null ? prepare() : setup;
        boolean counted = workload.messages > 0 && !workload.idle;
        long total = tally.published + workload.messages * workload.publishers;
        tally.latencyNanos.reset();
        schedule = Schedule.start(workload, hub.publishers);
        churn.start();
        phase = "warming up";
        serveFor(counted || (workload.idle && workload.churn == 0) ? 0 : warmUpSeconds);
        phase = "measuring";
        Sample first = sample();
        tally.measuring = true;
        if (counted) {
            serveUntil(
                    () -> tally.published == total && tally.isSettled(),
                    schedule.gapNanos() + nanos(workload.patienceSeconds));
        } else {
            serveFor(seconds);
        }
        tally.measuring = false;
        Sample last = sample();
        phase = "waiting for the last messages";
        schedule = Schedule.NONE;
        hub.publishers.forEach(LoadPublisher::stop);
        churn.stop();
        serveUntil(
                () -> tally.isSettled() && churn.isOver(),
                counted && churn.isOver() ? 0 : nanos(workload.patienceSeconds));
        return result(prepared, first, last);
    }

    /** Disconnects, and deletes the persistent sessions unless the broker has failed. */
    @Override
    public void close() throws IOException {
        boolean healthy = tally.firstFailure == null && setup != null;
        try (hub) {
            closeClients();
            if (workload.persistent && healthy) {
                phase = "deleting the sessions";
                tally.firstFailure = null;
                hub.turn(0);
                connect(
                        workload.subscribers,
                        subscriberAddresses,
                        (address, i) -> new LoadClient(hub, address, hub.names.clientId('s', i), false));
            }
        } finally {
            closeClients();
        }
    }

    /** Disconnects, and leaves the sessions to a broker that is about to be thrown away. */
    public void abandon() throws IOException {
        try (hub) {
            closeClients();
        }
    }

    private void closeClients() {
        churn.close();
        clients.forEach(LoadClient::close);
        clients.clear();
        tally.connected = 0;
    }

    private void connect(int count, List<InetSocketAddress> addresses, Opener opener) throws IOException {
        for (int i = 0; i < count; i++) {
            if (tally.connected + CONNECTING_AT_ONCE <= clients.size()) {
                require(() -> tally.connected + CONNECTING_AT_ONCE > clients.size());
            }
            InetSocketAddress address = addresses.get(i % addresses.size());
            try {
                clients.add(opener.open(address, i));
            } catch (IOException e) {
                throw new IOException(
                        "connection %d, to %s:%d: %s"
                                .formatted(
                                        clients.size() + 1, address.getHostString(), address.getPort(), e.getMessage()),
                        e);
            }
        }
        require(() -> tally.connected == clients.size());
    }

    private void require(BooleanSupplier done) throws IOException {
        boolean ended = serveUntil(() -> tally.firstFailure != null || done.getAsBoolean(), SETUP_PATIENCE_NANOS);
        if (tally.firstFailure != null || !ended) {
            throw new IOException(ended ? tally.firstFailure : "the broker fell silent while " + phase);
        }
    }

    /** Returns false if nothing happened for too long. */
    private boolean serveUntil(BooleanSupplier done, long patienceNanos) throws IOException {
        long activity = tally.activity();
        long activeNanos = System.nanoTime();
        while (!done.getAsBoolean()) {
            turn(TICK_NANOS);
            if (tally.activity() != activity) {
                activity = tally.activity();
                activeNanos = System.nanoTime();
            } else if (System.nanoTime() - activeNanos > patienceNanos) {
                return false;
            }
        }
        return true;
    }

    private void serveFor(double seconds) throws IOException {
        long end = System.nanoTime() + nanos(seconds);
        for (long left = nanos(seconds); left > 0; left = end - System.nanoTime()) {
            turn(Math.min(left, TICK_NANOS));
        }
    }

    private void turn(long waitNanos) throws IOException {
        long now = System.nanoTime();
        if (now - reportedNanos >= nanos(1)) {
            progress.accept(String.format(
                    Locale.ROOT,
                    "%s: %,d connected, %,d subscriptions, %,.0f deliveries/s",
                    phase,
                    tally.connected,
                    tally.subscribed,
                    (tally.delivered - reportedDeliveries) * 1e9 / (now - reportedNanos)));
            reportedNanos = now;
            reportedDeliveries = tally.delivered;
        }
        hub.turn(Math.min(waitNanos, Math.min(schedule.release(now), churn.release(now))));
    }

    private Sample sample() {
        long ownCpuNanos = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        double brokerCpuSeconds = Usage.cpuSeconds(pids);
        return new Sample(
                System.nanoTime(), tally.published, tally.delivered, tally.joins, brokerCpuSeconds, ownCpuNanos);
    }

    private Result result(Result.Setup prepared, Sample first, Sample last) {
        double seconds = Math.max(1, last.nanos - first.nanos) / 1e9;
        double cpuSeconds = last.brokerCpuSeconds - first.brokerCpuSeconds;
        long deliveries = last.delivered - first.delivered;
        return new Result(
                prepared,
                seconds,
                (last.published - first.published) / seconds,
                deliveries / seconds,
                (last.joins - first.joins) / seconds,
                cpuSeconds > 0 ? deliveries / cpuSeconds : null,
                pids.isEmpty() ? null : cpuSeconds / seconds,
                (last.ownCpuNanos - first.ownCpuNanos) / 1e9 / seconds,
                Result.Latency.of(tally.latencyNanos),
                tally.published,
                tally.delivered,
                tally.due - tally.delivered,
                tally.repeated,
                tally.reordered,
                tally.unexpected,
                tally.unacknowledged,
                tally.disconnects,
                tally.firstFailure);
    }

    private static <T> T add(List<T> list, T client) {
        list.add(client);
        return client;
    }

    private static long nanos(double seconds) {
        return (long) (seconds * 1e9);
    }
}
