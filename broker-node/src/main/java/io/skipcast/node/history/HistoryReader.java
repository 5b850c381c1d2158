package io.skipcast.node.history;

import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.Offsets;
import io.skipcast.node.model.ReplayFailure;
import io.skipcast.node.model.Start;
import java.util.List;
import java.util.function.Consumer;

/** One history, as the node sees it. Each request gets one answer, later and on the node's thread. */
public interface HistoryReader {

    /** Where a subscriber starts, and the ends of all partitions at some moment after the request. */
    record Span(Offsets from, Offsets end) {}

    /** All that matches from the requested offsets up to {@code reached}, with positions, each partition in order. */
    record Page(List<InternalMessage> messages, Offsets reached) {}

    /** What positions and cursors call it. */
    int id();

    String name();

    boolean covers(String filter);

    /** A cursor must name this history. */
    void locate(Start start, Consumer<Span> located, Consumer<ReplayFailure> failed);

    /** Reads towards {@code until}, and stops at the first message that brings the page to {@code maxBytes}. It keeps the arguments. */
    void read(
            List<String> filters,
            Offsets from,
            Offsets until,
            long maxBytes,
            Consumer<Page> done,
            Consumer<ReplayFailure> failed);
}
