package io.skipcast.node.model;

/** How a publish ended. */
public enum PublishOutcome {
    /** Every broker with a matching subscriber has the message, and it is stored where it must be. */
    ACCEPTED,
    /** A disk or a storage limit is full, or a write failed. Some subscribers may have the message all the same. */
    STORAGE_FULL,
    /** The message could not be retained, since {@code limits.retained} is reached. */
    RETAINED_FULL,
    /** The broker stopped or left its cluster first. Some subscribers may have the message all the same. */
    UNAVAILABLE;

    /** For a message about {@link #STORAGE_FULL}. Only the broker that refused, which may be another, knows the cause. */
    public static final String WHY_STORAGE_FULL =
            "a broker's disk is full, failing or at limits.disk, or too few copies can be kept; that broker's log says which";
}
