package io.skipcast.node.routing.publish;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Peers;
import java.util.Map;

/** Tells an origin which of its messages a target could not wholly take, by their numbers in the stream. */
@Tag(14)
record Refusals(Map<Long, LocalDelivery.Receipt> receipts) implements Peers.Request<Peers.Done> {}
