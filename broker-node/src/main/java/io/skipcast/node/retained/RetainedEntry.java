package io.skipcast.node.retained;

import io.skipcast.node.codec.Tag;

/**
 * A retained message in its shard's journal. Its key is the sequence number of the message in the log.
 *
 * @param storedAtMillis only settles which of two values is newer, when clusters that ran apart are joined
 * @param user the signed-in user who wrote it, or empty
 */
@Tag(9)
public record RetainedEntry(String topic, int weight, long expiresAtMillis, long storedAtMillis, String user) {}
