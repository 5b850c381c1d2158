package io.skipcast.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.node.client.ClientHandle;
import io.skipcast.node.client.ConnectedClient;
import io.skipcast.node.client.ReplayHandle;
import io.skipcast.node.client.ReplayListener;
import io.skipcast.node.client.ReplayRequest;
import io.skipcast.node.model.ConnectRequest;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.DisconnectReason;
import io.skipcast.node.model.HistoryCursor;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Offsets;
import io.skipcast.node.model.PublishOutcome;
import io.skipcast.node.model.ReplayFailure;
import io.skipcast.node.model.Start;
import io.skipcast.node.model.Topics;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A subscriber that keeps nothing but its last cursor. It hops between brokers and stalls, and checks that it gets each matching
 * record once and in order, unless it is told of a gap that is real. With {@code max-rate}, a cursor may pass a record only
 * if a newer one of its topic has come, or is still to come.
 */
final class Resumer {
    int received;
    int gaps;
    boolean restless = true;

    private final World world;
    private final Scheduler scheduler;
    private final List<String> filters;

    /** By history, the offsets before which it has had everything. Kept apart from the cursor, which is under test. */
    private final Map<Integer, Offsets> had = new HashMap<>();

    private final boolean filtered;
    private final boolean paced;
    /** The topics of which it has been spared a record, and has had no newer one. */
    private final Set<String> owed = new TreeSet<>();

    private String cursor;
    private Connection connection;
    private long stalledUntilMillis;

    /** If it is {@code filtered}, it leaves out the offsets from 20 to 59. */
    Resumer(World world, List<String> filters, boolean filtered, boolean paced) {
        this.filtered = filtered;
        this.paced = paced;
        this.world = world;
        this.scheduler = world.scheduler;
        this.filters = filters;
        live();
    }

    /** Whether its cursor has come to the end of every partition that it covers. */
    boolean isAtEnd() {
        return cursor != null
                && had.keySet().stream()
                        .allMatch(id -> HistoryCursor.parse(cursor)
                                .in(id)
                                .covers(world.histories.get(id).ends()));
    }

    private String query() {
        return Stream.of(filtered ? "where=json.2 < 20 or json.2 >= 60" : "", paced ? "max-rate=2" : "")
                .filter(option -> !option.isEmpty())
                .collect(Collectors.joining("&"));
    }

    private void live() {
        if (connection != null && restless && scheduler.chance(0.002)) {
            connection.hangUp();
        }
        if (restless && scheduler.chance(0.002)) {
            stalledUntilMillis = scheduler.millis() + scheduler.random.nextInt(3_000);
        }
        List<SimulatedBroker> ready =
                world.lives().stream().filter(SimulatedBroker::ready).toList();
        if (connection == null && !ready.isEmpty() && scheduler.chance(0.05)) {
            connection = new Connection(scheduler.pick(ready));
        }
        for (int left = scheduler.random.nextInt(60); left > 0 && scheduler.millis() >= stalledUntilMillis; left--) {
            if (connection != null && !connection.unread.isEmpty()) {
                connection.unread.removeFirst().run();
            }
        }
        scheduler.after(10, this::live);
    }

    private void begin(String first) {
        for (ModelHistory history : world.histories) {
            Offsets start = HistoryCursor.parse(first).in(history.id);
            if (start != null) {
                had.putIfAbsent(history.id, start);
            }
        }
        moveTo(first);
    }

    private void take(InternalMessage message) {
        String[] place = new String(message.payload(), UTF_8).split(" ");
        ModelHistory history = world.histories.get(Integer.parseInt(place[0]));
        int partition = Integer.parseInt(place[1]);
        long offset = Long.parseLong(place[2]);
        long due = nextMatch(history, partition);
        Checker.check(
                offset == due || (paced && offset > due && matches(history.partitions.get(partition), offset)),
                () -> filters + " got " + List.of(place) + " in place of offset " + due);
        if (paced) {
            passOver(message.cursor());
            owed.remove(message.topic());
        }
        had.get(history.id).raise(ModelHistory.LOG, partition, offset + 1);
        received++;
        moveTo(message.cursor());
    }

    /** A cursor lies after all that was had, and before all that was not. */
    private void moveTo(String next) {
        cursor = next;
        if (paced) {
            passOver(next);
            owed.forEach(topic -> Checker.check(
                    isStillToCome(topic), () -> filters + " was given a cursor that skips the newest of " + topic));
        }
        HistoryCursor parsed = HistoryCursor.parse(next);
        had.forEach((id, offsets) -> {
            ModelHistory history = world.histories.get(id);
            Checker.check(parsed.in(id).covers(offsets), () -> filters + " was given a cursor that repeats messages");
            parsed.in(id)
                    .forEach((log, partition, offset) -> Checker.check(
                            offset <= nextMatch(history, partition),
                            () -> filters + " was given a cursor that skips messages"));
        });
    }

    private void passOver(String next) {
        had.forEach((id, offsets) -> HistoryCursor.parse(next).in(id).forEach((log, partition, until) -> {
            List<String> topics = world.histories.get(id).partitions.get(partition);
            LongStream.range(offsets.get(log, partition), until)
                    .filter(offset -> matches(topics, offset))
                    .forEach(offset -> owed.add(topics.get((int) offset)));
            offsets.raise(log, partition, until);
        }));
    }

    private boolean isStillToCome(String topic) {
        return had.keySet().stream()
                .map(world.histories::get)
                .anyMatch(history -> IntStream.range(0, history.partitions.size())
                        .anyMatch(partition -> {
                            List<String> topics = history.partitions.get(partition);
                            return LongStream.range(had.get(history.id).get(ModelHistory.LOG, partition), topics.size())
                                    .anyMatch(offset ->
                                            topic.equals(topics.get((int) offset)) && matches(topics, offset));
                        }));
    }

    private long nextMatch(ModelHistory history, int partition) {
        List<String> topics = history.partitions.get(partition);
        int offset = (int) had.get(history.id).get(ModelHistory.LOG, partition);
        while (offset < topics.size() && !matches(topics, offset)) {
            offset++;
        }
        return offset;
    }

    private boolean matches(List<String> topics, long offset) {
        String topic = topics.get((int) offset);
        return topic != null
                && !(filtered && offset >= 20 && offset < 60)
                && filters.stream().anyMatch(filter -> Topics.matches(filter, topic));
    }

    private void gap() {
        boolean real = had.keySet().stream()
                .anyMatch(id -> !HistoryCursor.parse(cursor).in(id).covers(world.histories.get(id).first));
        Checker.check(real, () -> filters + " was told of a gap, though nothing after its cursor was deleted");
        gaps++;
        cursor = null;
        had.clear();
        owed.clear();
    }

    private final class Connection implements ConnectedClient, ReplayListener {
        final Deque<Runnable> unread = new ArrayDeque<>();
        private final SimulatedBroker broker;
        private ClientHandle handle;
        private ReplayHandle replay;
        private long queuedBytes;

        Connection(SimulatedBroker broker) {
            this.broker = broker;
            broker.onDeath.add(() -> dismiss(DisconnectReason.UNAVAILABLE));
            ConnectRequest request =
                    new ConnectRequest("r" + scheduler.random.nextLong(), true, "", true, 0, 100, null, "", "");
            broker.run(() -> handle = broker.node.gateway().connect(this, request));
        }

        /** What it has not read is lost. */
        void hangUp() {
            connection = null;
            broker.run(() -> handle.closed(true, false, 0));
        }

        @Override
        public void accepted(boolean sessionPresent, boolean stored) {
            Start fresh = scheduler.chance(0.5) ? new Start.Now() : new Start.Earliest();
            unread.add(() -> {
                Start from = cursor == null ? fresh : HistoryCursor.parse(cursor);
                ReplayRequest request =
                        new ReplayRequest(filters, from, DeliveryOptions.of(1, false, 0), false, query());
                broker.run(() -> replay = handle.replay(request, this));
            });
        }

        @Override
        public void opened(String first) {
            unread.add(() -> {
                begin(first);
                broker.run(() -> {
                    replay.start();
                    replay.reportProgress();
                });
            });
        }

        @Override
        public void failed(ReplayFailure failure) {
            unread.add(() -> {
                if (failure.kind() == ReplayFailure.Kind.GAP) {
                    gap();
                }
                hangUp();
            });
        }

        @Override
        public void progressed(String next) {
            unread.add(() -> moveTo(next));
        }

        @Override
        public void deliver(InternalMessage message, DeliveryOptions options) {
            queuedBytes += message.weight();
            Checker.check(
                    queuedBytes <= world.clientQueueBytes, () -> filters + " was given more than its queue holds");
            unread.add(() -> {
                queuedBytes -= message.weight();
                take(message);
            });
        }

        @Override
        public void reportWhenDrained() {
            unread.add(() -> broker.run(() -> handle.drained()));
        }

        @Override
        public void dismiss(DisconnectReason reason) {
            unread.add(() -> connection = null);
        }

        @Override
        public void subscribed(int packetId, List<Boolean> granted) {}

        @Override
        public void unsubscribed(int packetId, List<Boolean> existed) {}

        @Override
        public void published(int packetId, PublishOutcome outcome) {}

        @Override
        public void released(int packetId, boolean known) {}

        @Override
        public void deliverStored(InternalMessage message, DeliveryOptions options, int packetId, boolean duplicate) {}

        @Override
        public void releaseStored(int packetId) {}
    }
}
