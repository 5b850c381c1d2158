package io.skipcast.broker.internal.history;

import io.skipcast.broker.History;
import io.skipcast.node.history.HistoryReader;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Offsets;
import io.skipcast.node.model.Position;
import io.skipcast.node.model.ReplayFailure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Gathers one page for one subscriber, from the cache and from what the loader brings into it. */
final class PageRead {
    /** More at once would read blocks that are out of the cache again before their turn. */
    private static final int PARTITIONS_AT_ONCE = 8;

    /** A long search shows what it has found so far, and ends if its subscriber has gone. */
    private static final long MAX_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final HistoryContext context;
    private final BlockLoader loader;
    private final List<String> filters;
    private final List<Block.Query> queries;
    private final Consumer<HistoryReader.Page> done;
    private final Consumer<ReplayFailure> failed;
    private final long deadlineNanos = System.nanoTime() + MAX_NANOS;
    private final Deque<Scan> unstarted = new ArrayDeque<>();
    private final List<Scan> started = new ArrayList<>();
    private final Offsets reached = new Offsets();
    private List<InternalMessage> messages = new ArrayList<>();
    private long roomBytes;
    private int cursorBytes;
    private int waiting;
    private boolean ended;

    PageRead(
            HistoryContext context,
            BlockLoader loader,
            List<String> filters,
            Consumer<HistoryReader.Page> done,
            Consumer<ReplayFailure> failed) {
        this.context = context;
        this.loader = loader;
        this.filters = filters;
        this.queries = filters.stream().map(Block.Query::of).toList();
        this.done = done;
        this.failed = failed;
    }

    /** {@code logs} must name each log of {@code until}. */
    void start(Map<Integer, String> logs, Offsets from, Offsets until, HistoryReader.PageLimit limit) {
        roomBytes = limit.bytes();
        cursorBytes = limit.cursorBytes();
        until.forEach((log, number, end) -> {
            long next = from.get(log, number);
            reached.raise(log, number, next);
            if (next < end) {
                unstarted.add(new Scan(
                        new BlockCache.Key(context.id(), log, number),
                        new History.Partition(Objects.requireNonNull(logs.get(log)), number),
                        next,
                        end));
            }
        });
        proceed();
    }

    private void proceed() {
        while (roomBytes > 0 && waiting < PARTITIONS_AT_ONCE && !unstarted.isEmpty()) {
            Scan scan = unstarted.removeFirst();
            started.add(scan);
            if (context.covers(filters, scan.partition)) {
                scan.run();
            } else {
                scan.next = scan.until;
            }
        }
        if (roomBytes <= 0 || waiting == 0 || System.nanoTime() - deadlineNanos > 0) {
            started.forEach(scan -> reached.raise(scan.key.log(), scan.key.partition(), scan.next));
            done.accept(new HistoryReader.Page(end(), reached));
        }
    }

    /** What it has asked the loader for is still read, since the next page will need it. */
    private List<InternalMessage> end() {
        List<InternalMessage> found = messages;
        messages = List.of();
        ended = true;
        return found;
    }

    /** The page's way through one partition. */
    private final class Scan implements BlockLoader.Waiter, Block.Taker {
        final BlockCache.Key key;
        final History.Partition partition;
        final long until;
        long next;

        Scan(BlockCache.Key key, History.Partition partition, long next, long until) {
            this.key = key;
            this.partition = partition;
            this.next = next;
            this.until = until;
        }

        void run() {
            long uncached = next;
            while (uncached < until) {
                Block block = context.cache().find(key, uncached);
                if (block == null) {
                    waiting++;
                    loader.want(key, partition, uncached, this);
                    return;
                } else if (roomBytes <= 0) {
                    return;
                }
                next = block.read(queries, next, until, this);
                uncached = block.end;
            }
        }

        @Override
        public boolean take(long offset, InternalMessage message) {
            messages.add(message.at(new Position(key.history(), key.log(), key.partition(), offset, offset + 1)));
            roomBytes -= message.weight() + cursorBytes;
            return roomBytes > 0;
        }

        @Override
        public void loaded() {
            if (!ended) {
                waiting--;
                run();
                proceed();
            }
        }

        @Override
        public void failed(ReplayFailure failure) {
            if (!ended) {
                end();
                failed.accept(failure);
            }
        }
    }
}
