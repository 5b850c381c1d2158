package io.skipcast.node.storage;

/**
 * The sizes of a {@link BatchJournal}.
 *
 * @param limitBytes the live bytes from which on there is no room
 * @param chunkBytes the size at which a batch is cut
 * @param slackBytes the dead bytes that are never worth cleaning; at least a chunk, or cleaning would chase its own
 *     overhead
 */
public record JournalOptions(long limitBytes, int chunkBytes, long slackBytes) {
    public JournalOptions {
        slackBytes = Math.max(slackBytes, chunkBytes);
    }

    public static JournalOptions withLimit(long limitBytes) {
        return new JournalOptions(limitBytes, 1 << 20, 4L << 20);
    }
}
