package io.skipcast.node.model;

/**
 * A message to publish when its client vanishes.
 *
 * @param lifetimeSeconds the message's expiry, counted from when it is published, or {@link #UNLIMITED}
 */
public record Will(InternalMessage message, long delaySeconds, long lifetimeSeconds) {
    public static final long UNLIMITED = -1;
}
