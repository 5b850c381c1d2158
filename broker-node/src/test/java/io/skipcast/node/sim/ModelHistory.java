package io.skipcast.node.sim;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.node.history.HistoryReader;
import io.skipcast.node.model.HistoryCursor;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Offsets;
import io.skipcast.node.model.Position;
import io.skipcast.node.model.ReplayFailure;
import io.skipcast.node.model.Start;
import io.skipcast.node.model.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A Kafka topic, with holes in its offsets, retention, added partitions, and reads that are slow or fail. */
final class ModelHistory {
    static final int LOG = 7;

    final int id;
    final String root;
    final int qos;

    /** By partition and offset, the topic of the record, or null for a hole. */
    final List<List<String>> partitions = new ArrayList<>();

    final Offsets first = new Offsets();
    private final Scheduler scheduler;

    ModelHistory(World world, int id, String root, int qos) {
        this.scheduler = world.scheduler;
        this.id = id;
        this.root = root;
        this.qos = qos;
    }

    void append() {
        scheduler.pick(partitions).add(scheduler.chance(0.1) ? null : root + "/" + scheduler.random.nextInt(4));
    }

    /** As retention does. */
    void deleteOldest() {
        int partition = scheduler.random.nextInt(partitions.size());
        first.raise(LOG, partition, Math.max(0, partitions.get(partition).size() - scheduler.random.nextInt(100)));
    }

    /** Its payload says where it lies, apart from its position. Null for a hole. */
    InternalMessage message(int partition, long offset, long since) {
        String topic = partitions.get(partition).get((int) offset);
        return topic == null
                ? null
                : InternalMessage.of(topic, (id + " " + partition + " " + offset).getBytes(UTF_8), qos, false)
                        .at(new Position(id, LOG, partition, since, offset + 1));
    }

    Offsets ends() {
        Offsets ends = new Offsets();
        for (int partition = 0; partition < partitions.size(); partition++) {
            ends.raise(LOG, partition, partitions.get(partition).size());
        }
        return ends;
    }

    HistoryReader readerFor(SimulatedBroker broker) {
        return new Reader(broker);
    }

    private final class Reader implements HistoryReader {
        private final SimulatedBroker broker;

        Reader(SimulatedBroker broker) {
            this.broker = broker;
        }

        @Override
        public int id() {
            return id;
        }

        @Override
        public String name() {
            return root;
        }

        @Override
        public boolean covers(String filter) {
            return filter.startsWith(root) || filter.startsWith("+") || filter.startsWith("#");
        }

        @Override
        public void locate(List<String> filters, Start start, Consumer<Span> located, Consumer<ReplayFailure> failed) {
            ask(failed, () -> {
                Offsets from = start instanceof HistoryCursor cursor
                        ? cursor.in(id).copy()
                        : start instanceof Start.Now ? ends() : first.copy();
                from.raise(LOG, 0, 0);
                if (from.covers(first)) {
                    answer(located, new Span(from, ends()));
                } else {
                    answer(failed, ReplayFailure.gap("deleted"));
                }
            });
        }

        @Override
        public void read(
                List<String> filters,
                Offsets from,
                Offsets until,
                PageLimit limit,
                Consumer<Page> done,
                Consumer<ReplayFailure> failed) {
            ask(failed, () -> {
                List<InternalMessage> page = new ArrayList<>();
                long room = limit.bytes();
                for (int partition = 0; partition < partitions.size(); partition++) {
                    for (long offset = from.get(LOG, partition);
                            offset < until.get(LOG, partition) && room > 0;
                            offset++) {
                        if (offset < first.get(LOG, partition)) {
                            answer(failed, ReplayFailure.gap("deleted"));
                            return;
                        }
                        InternalMessage message = message(partition, offset, offset);
                        if (message != null
                                && filters.stream().anyMatch(filter -> Topics.matches(filter, message.topic()))) {
                            page.add(message);
                            room -= message.weight() + limit.cursorBytes();
                        }
                        from.raise(LOG, partition, offset + 1);
                    }
                }
                answer(done, new Page(page, from));
            });
        }

        private void ask(Consumer<ReplayFailure> failed, Runnable request) {
            if (scheduler.chance(0.01)) {
                answer(failed, new ReplayFailure(ReplayFailure.Kind.UNAVAILABLE, "down"));
            } else {
                scheduler.after(scheduler.delay(20), request);
            }
        }

        private <T> void answer(Consumer<T> callback, T value) {
            scheduler.after(scheduler.delay(20), () -> broker.run(() -> callback.accept(value)));
        }
    }
}
