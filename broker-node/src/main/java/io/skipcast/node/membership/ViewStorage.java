package io.skipcast.node.membership;

import java.util.Optional;

/** The broker's disk, as its membership needs it. */
public interface ViewStorage {
    /** The last view that the data directory took part in. */
    Optional<StoredView> lastView();

    /** The highest view number that anything on the disk carries. A new view must be higher. */
    long highestView();

    void store(StoredView view, Runnable stored);

    /** For how long writes have been failing, or 0. */
    long failingMillis();

    /** For how long the oldest open write has been waiting, or 0. */
    long waitingMillis();

    /** For how long reads have gone unanswered, or 0. */
    long readingMillis();

    /** Whether the view waits for work that has a deadline of its own: a load, a merge, or an absent broker's return. */
    boolean isAdopting();
}
