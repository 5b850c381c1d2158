package io.skipcast.skipgraph;

import java.util.List;

/** The protocol. */
final class Messages {
    private Messages() {}

    /** Asks the owner of the gap that holds {@code key} at the level to link to it. */
    record Link(Position key, int level) implements SkipGraphMessage {}

    /** The key is linked at {@code level} and perhaps the next few. It takes over these links, one for each. */
    record Linked(Position key, int level, List<Position> links) implements SkipGraphMessage {}

    /** Asks the owner of the gap before {@code key} at the level to take over its frozen link. */
    record Unlink(Position key, int level, Position link) implements SkipGraphMessage {}

    /** Nothing links to the key at the level any more. */
    record Unlinked(Position key, int level) implements SkipGraphMessage {}

    /**
     * A part of a query or a multicast, for the receiver to cover.
     *
     * @param depth how many answered parts it descends from
     * @param foundBytes the bytes of keys that those parts found
     */
    record Scan(long origin, long id, Purpose purpose, int depth, int hops, int foundBytes, List<Span> spans)
            implements SkipGraphMessage {}

    /** The sender found these keys of its own in one part, and handed on the rest as {@code children} parts. */
    record Answer(long id, int depth, int hops, int children, boolean truncated, List<Key> keys)
            implements SkipGraphMessage {}

    /** What a scan does with the keys that it finds. */
    sealed interface Purpose {}

    record Query(int maxBytes) implements Purpose {}

    record Multicast(byte[] payload) implements Purpose {}
}
