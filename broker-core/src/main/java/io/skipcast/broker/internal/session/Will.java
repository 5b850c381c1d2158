package io.skipcast.broker.internal.session;

import io.skipcast.broker.internal.message.Envelope;

/**
 * A message to publish when its client vanishes.
 *
 * @param lifetimeSeconds the message's expiry, counted from when it is published, or {@link #UNLIMITED}
 */
public record Will(Envelope message, long delaySeconds, long lifetimeSeconds) {
    public static final long UNLIMITED = -1;
}
