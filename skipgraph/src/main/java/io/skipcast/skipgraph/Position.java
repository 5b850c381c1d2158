package io.skipcast.skipgraph;

import org.jspecify.annotations.Nullable;

/** A point in the graph's total order. Owner and incarnation break the tie between equal keys. */
record Position(Kind kind, Key key, long owner, long incarnation) implements Comparable<Position> {
    /** Where the last link of every level points. */
    static final Position END = new Position(Kind.END, Key.EMPTY, 0, 0);

    enum Kind {
        HEAD,
        KEY,
        END
    }

    /** A broker's head. Nothing is ever routed to a point between two heads, so their order needs no field. */
    static Position head(long owner) {
        return new Position(Kind.HEAD, Key.EMPTY, owner, 0);
    }

    /** A key that a broker holds. Incarnations start at 1. */
    static Position of(Key key, long owner, long incarnation) {
        return new Position(Kind.KEY, key, owner, incarnation);
    }

    /** The point just below every broker's copy of the key. */
    static Position below(Key key) {
        return of(key, Long.MIN_VALUE, 0);
    }

    boolean isBefore(Position other) {
        return compareTo(other) < 0;
    }

    Position min(Position other) {
        return isBefore(other) ? this : other;
    }

    Position max(Position other) {
        return isBefore(other) ? other : this;
    }

    /** Compares the key last, and leaves it out of the hash, since the numbers nearly always settle it. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Position that
                && incarnation == that.incarnation
                && owner == that.owner
                && kind == that.kind
                && key.equals(that.key);
    }

    @Override
    public int hashCode() {
        return Long.hashCode(owner + incarnation);
    }

    @Override
    public int compareTo(Position other) {
        if (kind != other.kind) {
            return kind.compareTo(other.kind);
        }
        int order = key.compareTo(other.key);
        if (order != 0) {
            return order;
        }
        return owner != other.owner ? Long.compare(owner, other.owner) : Long.compare(incarnation, other.incarnation);
    }
}
