package io.skipcast.node.model;

/** Why a subscription with a cursor is refused, or cannot go on. The reason is for the subscriber. */
public record ReplayFailure(Kind kind, String reason) {

    public enum Kind {
        /** Messages that the subscriber needs are gone, so the same start will never be served. */
        GAP,
        /** No history covers any of its filters. */
        NO_HISTORY,
        LIMIT,
        /** A history is out of reach for now. */
        UNAVAILABLE
    }

    public static ReplayFailure gap(String reason) {
        return new ReplayFailure(Kind.GAP, reason);
    }
}
