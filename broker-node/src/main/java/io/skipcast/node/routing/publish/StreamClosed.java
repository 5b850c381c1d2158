package io.skipcast.node.routing.publish;

import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Peers;

/**
 * A draining broker's last acknowledgement, sent reliably. The origin then knows exactly which messages it took, and so
 * gives none of its shared-subscription messages to a second member.
 */
@Tag(16)
record StreamClosed(long completed) implements Peers.Request<Peers.Done> {}
