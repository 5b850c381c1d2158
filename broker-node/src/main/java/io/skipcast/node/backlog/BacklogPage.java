package io.skipcast.node.backlog;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.MessageId;
import io.skipcast.node.storage.log.LogRecord;
import io.skipcast.node.storage.log.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Some of a backlog's messages, in order.
 *
 * @param next where the next page begins
 * @param last whether the backlog had nothing more when the page was asked for
 */
record BacklogPage(List<Item> items, long next, boolean last) {
    private static final long MAX_BYTES = 128 << 10;

    static final BacklogPage GONE = new BacklogPage(List.of(), Long.MAX_VALUE, true);

    /** {@code ruled} if it is one of the backlog's {@link RuledMessages}. */
    record Item(long sequence, MessageId id, InternalMessage message, DeliveryOptions options, boolean ruled) {}

    /** Answers at once if there is nothing to read, and never if the shard closes first. */
    static void read(Backlog backlog, long from, int maxCount, Consumer<BacklogPage> done) {
        long end = backlog.shard.store.nextSequence();
        Selection selection = backlog.selectFrom(from);
        if (selection.ceiling(from) >= end) {
            done.accept(new BacklogPage(List.of(), end, true));
            return;
        }
        backlog.shard.store.read(selection, from, maxCount, MAX_BYTES, page -> {
            Map<Long, List<FeedSpan>> spans = backlog.spans.stream()
                    .filter(span -> span.lastMessage() >= from)
                    .collect(Collectors.groupingBy(span -> span.feedId));
            List<Item> items = new ArrayList<>(page.records().size());
            for (LogRecord record : page.records()) {
                DeliveryOptions options = optionsOf(record, backlog, spans);
                if (options != null) {
                    items.add(new Item(
                            record.sequence(), record.id(), record.message(), options, record.feeds().length == 0));
                }
            }
            done.accept(new BacklogPage(items, page.next(), page.next() >= end));
        });
    }

    static @Nullable DeliveryOptions optionsOf(LogRecord record, Backlog backlog, Map<Long, List<FeedSpan>> spans) {
        if (record.feeds().length == 0) {
            return backlog.ruled == null ? null : backlog.ruled.optionsOf(record.sequence());
        }
        DeliveryOptions merged = record.options();
        for (long feed : record.feeds()) {
            for (FeedSpan span : spans.getOrDefault(feed, List.of())) {
                if (span.first <= record.sequence()
                        && record.sequence() <= span.last
                        && !(span.options.noLocal() && record.except() == backlog.id)) {
                    merged = merged == null ? span.delivery() : merged.merge(span.delivery());
                }
            }
        }
        return merged;
    }
}
