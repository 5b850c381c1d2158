package io.skipcast.broker.internal.routing;

import io.skipcast.broker.internal.cluster.Peers;
import io.skipcast.broker.internal.wire.Tag;
import java.util.Map;

/** Tells an origin which of its parcels a target could not wholly take, by sequence number. */
@Tag(14)
record Refusals(Map<Long, Recipient.Receipt> receipts) implements Peers.Request<Peers.Done> {}
