package io.skipcast.node.retained;

/**
 * What one broker's retained messages may take. A new topic is refused at either limit.
 *
 * @param limitBytes their weight, payloads included
 * @param indexBytes the memory of their index
 */
public record RetainedOptions(long limitBytes, long indexBytes) {
    public static final RetainedOptions DEFAULTS = new RetainedOptions(Long.MAX_VALUE, 256L << 20);
}
