package io.skipcast.broker.internal.history;

import io.skipcast.broker.BrokerException;
import io.skipcast.broker.History;
import io.skipcast.broker.internal.concurrent.FailureLog;
import io.skipcast.broker.internal.concurrent.Serial;
import io.skipcast.broker.internal.concurrent.Workers;
import io.skipcast.broker.internal.plugins.MessageConversion;
import io.skipcast.node.history.HistoryReader;
import io.skipcast.node.model.InternalMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Predicate;

/** A broker's histories, which share one cache and one thread. */
public final class Histories {
    private static final Duration KEEP_UNUSED = Duration.ofMinutes(1);

    private final Workers workers;
    private final Executor node;
    private final BlockCache cache;
    private volatile List<HistoryReader> readers = List.of();

    public Histories(Workers workers, Executor node, long cacheBytes) {
        this.workers = workers;
        this.node = node;
        cache = new BlockCache(cacheBytes);
    }

    /** {@code withinLimits} says whether the broker would publish a message. */
    public void open(List<History> histories, Predicate<InternalMessage> withinLimits) {
        Serial thread = new Serial(workers);
        Pacer pacer = new Pacer(thread, node, (delay, task) -> workers.after(delay, () -> thread.execute(task)));
        List<HistoryReader> opened = new ArrayList<>();
        for (History history : histories) {
            int id = MessageConversion.idOf(history.name());
            if (opened.stream().anyMatch(reader -> reader.id() == id)) {
                throw new BrokerException(
                        "cursors could not tell the history " + history.name() + " from another; rename it");
            }
            FailureLog failures = new FailureLog("The history " + history.name());
            opened.add(new CachingReader(
                    new HistoryContext(history, id, cache, thread, workers, pacer, withinLimits, failures), node));
        }
        readers = List.copyOf(opened);
        if (!opened.isEmpty()) {
            workers.every(KEEP_UNUSED, () -> thread.execute(cache::dropUnused));
        }
    }

    public List<HistoryReader> readers() {
        return readers;
    }

    public long cachedBytes() {
        return cache.bytes();
    }
}
