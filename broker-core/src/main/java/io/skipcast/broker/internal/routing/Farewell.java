package io.skipcast.broker.internal.routing;

import io.skipcast.broker.internal.cluster.Peers;
import io.skipcast.broker.internal.wire.Tag;

/**
 * A draining broker's last acknowledgement, sent reliably. The origin then knows exactly which parcels it took, and so
 * gives none of its shared-subscription messages to a second member.
 */
@Tag(16)
record Farewell(long completed) implements Peers.Request<Peers.Done> {}
