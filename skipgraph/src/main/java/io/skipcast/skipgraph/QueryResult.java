package io.skipcast.skipgraph;

import java.util.List;

/**
 * What a query found.
 *
 * @param entries ordered by key and then owner, with no repeats
 * @param truncated the matching keys exceed the query's byte limit, and {@code entries} is an arbitrary part of them
 * @param hops the longest chain of messages that carried the query, not counting the answer
 */
public record QueryResult(List<Entry> entries, boolean truncated, int hops) {
    public QueryResult {
        entries = List.copyOf(entries);
    }
}
