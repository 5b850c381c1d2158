package io.skipcast.broker.internal.embedded;

import io.skipcast.broker.internal.io.eventloop.Loop;
import io.skipcast.node.client.Gateway;
import java.util.function.BooleanSupplier;

/**
 * The broker's node, as the in-process client reaches it. All but the loop are for the node's thread.
 *
 * @param ready whether the node is in a working cluster
 * @param pushingBack whether publishers must wait, because too much is on its way
 */
public record NodeAccess(Loop loop, Gateway gateway, BooleanSupplier ready, BooleanSupplier pushingBack) {}
