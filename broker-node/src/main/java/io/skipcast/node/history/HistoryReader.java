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

    /** A page ends with the message that brings it to {@code bytes}, where each also counts for the cursor that it will get. */
    record PageLimit(long bytes, int cursorBytes) {}

    /** What positions and cursors call it. */
    int id();

    String name();

    boolean covers(String filter);

    /** A cursor must name this history. It is not judged in the partitions that the filters cannot match. */
    void locate(List<String> filters, Start start, Consumer<Span> located, Consumer<ReplayFailure> failed);

    /** Reads a page towards {@code until}. It keeps the arguments. */
    void read(
            List<String> filters,
            Offsets from,
            Offsets until,
            PageLimit limit,
            Consumer<Page> done,
            Consumer<ReplayFailure> failed);
}
