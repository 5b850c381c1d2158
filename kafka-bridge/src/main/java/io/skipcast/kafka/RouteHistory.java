package io.skipcast.kafka;

import io.skipcast.broker.BrokerException;
import io.skipcast.broker.History;
import io.skipcast.kafka.internal.RegistryUnavailableException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** An in route's topics, read again for subscribers. Its clients are made when they are first needed. */
final class RouteHistory implements History, AutoCloseable {
    /** One for the end of a partition and two for longer replays, so that none has to seek and throw its next fetch away. */
    private static final int CONSUMERS = 3;

    private final InRoute route;
    private final OwnRecords ownRecords;
    private final ClientProperties clients;
    private final String broker;
    private final RouteMeters meters;
    private final LongAdder recordsRead;

    /** The one that has waited longest first. */
    private final List<ReplayConsumer> idle = new ArrayList<>();

    private int consumersMade;
    private @Nullable RouteAdmin admin;
    private boolean closed;

    RouteHistory(InRoute route, BridgeConfig config, String broker, RouteMeters meters) {
        this.route = route;
        this.ownRecords = config.ownRecords();
        this.clients = config.clients();
        this.broker = broker;
        this.meters = meters;
        recordsRead = meters.replayReads();
    }

    @Override
    public String name() {
        return route.name();
    }

    @Override
    public Duration reach() {
        return Objects.requireNonNull(route.replay());
    }

    @Override
    public boolean covers(String filter) {
        return route.pattern() != null
                ? route.mapper().shape(null, null).overlaps(filter)
                : route.topics().stream()
                        .anyMatch(topic -> route.mapper().shape(topic, null).overlaps(filter));
    }

    @Override
    public boolean covers(String filter, Partition partition) {
        return route.mapper()
                .shape(KafkaLog.of(partition).topic(), partition.number())
                .overlaps(filter);
    }

    @Override
    public Map<Partition, Range> ranges() {
        return reported(() -> {
            List<Partition> partitions = new ArrayList<>();
            for (TopicDescription topic : RouteAdmin.await(admin().topics()).values()) {
                KafkaLog log = new KafkaLog(topic.name(), topic.topicId());
                topic.partitions().forEach(partition -> partitions.add(log.partition(partition.partition())));
            }
            Map<Partition, Long> firsts = offsets(partitions, OffsetSpec.earliest());
            Map<Partition, Range> ranges = new HashMap<>();
            offsets(partitions, OffsetSpec.latest())
                    .forEach((partition, end) ->
                            ranges.put(partition, new Range(firsts.getOrDefault(partition, 0L), end)));
            return ranges;
        });
    }

    @Override
    public Map<Partition, Long> offsetsAt(Instant time, List<Partition> partitions) {
        return reported(() -> offsets(partitions, OffsetSpec.forTimestamp(Math.max(0, time.toEpochMilli()))));
    }

    @Override
    public Batch read(Partition partition, long from) {
        return reported(() -> {
            ReplayConsumer consumer = borrow(partition, from);
            ReplayConsumer.Polled polled;
            try {
                polled = consumer.poll(partition, from, admin());
            } catch (RuntimeException | Error e) {
                consumer.close();
                throw e;
            }
            giveBack(consumer);
            recordsRead.add(polled.records().size());
            return new Batch(toEntries(partition, polled.records()), polled.next());
        });
    }

    @Override
    public synchronized void close() {
        closed = true;
        idle.forEach(ReplayConsumer::close);
        idle.clear();
        if (admin != null) {
            admin.close();
        }
    }

    /** A record that is no message was counted and dead-lettered when the route first read it. */
    private List<Entry> toEntries(Partition partition, List<ConsumerRecord<byte[], byte[]>> records) {
        RecordSource source = new RecordSource(KafkaLog.topicPartition(partition));
        List<Entry> entries = new ArrayList<>(records.size());
        for (ConsumerRecord<byte[], byte[]> record : records) {
            try {
                if (route.echo() || !ownRecords.includes(record)) {
                    entries.add(new Entry(record.offset(), route.mapper().toMessage(record, source)));
                }
            } catch (UndeliverableException e) {
                continue;
            } catch (RegistryUnavailableException e) {
                throw new BrokerException(meters.error(RouteError.SCHEMA_REGISTRY, e));
            }
        }
        return entries;
    }

    private Map<Partition, Long> offsets(Collection<Partition> partitions, OffsetSpec spec) {
        Map<TopicPartition, Partition> byId = new HashMap<>();
        partitions.forEach(partition -> byId.put(KafkaLog.topicPartition(partition), partition));
        Map<Partition, Long> offsets = new HashMap<>();
        RouteAdmin.await(admin().committedOffsets(byId.keySet(), spec)).forEach((id, offset) -> {
            if (offset >= 0) {
                offsets.put(Objects.requireNonNull(byId.get(id)), offset);
            }
        });
        return offsets;
    }

    /** The failure that goes on has no secret in it. */
    private <T> T reported(Supplier<T> call) {
        try {
            return call.get();
        } catch (KafkaException e) {
            throw new BrokerException(meters.error(RouteError.REPLAY, e));
        }
    }

    private ReplayConsumer borrow(Partition partition, long from) {
        int number;
        synchronized (this) {
            ReplayConsumer best = idle.stream()
                    .filter(consumer -> consumer.standsAt(partition, from))
                    .findFirst()
                    .or(() -> idle.stream()
                            .filter(consumer -> !consumer.knows(partition))
                            .findFirst())
                    .or(() -> idle.size() < CONSUMERS
                            ? Optional.empty()
                            : idle.stream().findFirst())
                    .orElse(null);
            if (best != null) {
                idle.remove(best);
                return best;
            }
            number = ++consumersMade;
        }
        return new ReplayConsumer(clients.forReplay(broker, route, number), route.name());
    }

    private void giveBack(ReplayConsumer consumer) {
        synchronized (this) {
            if (!closed && idle.size() < CONSUMERS) {
                idle.add(consumer);
                return;
            }
        }
        consumer.close();
    }

    private synchronized RouteAdmin admin() {
        if (closed) {
            throw new BrokerException("the bridge has stopped");
        }
        if (admin == null) {
            admin = new RouteAdmin(clients.forAdmin(broker, route.name() + ".replay"), route);
        }
        return admin;
    }
}
