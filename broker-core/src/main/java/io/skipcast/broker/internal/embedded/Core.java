package io.skipcast.broker.internal.embedded;

import io.skipcast.broker.internal.loop.Loop;
import io.skipcast.node.session.Gateway;
import java.util.function.BooleanSupplier;

/**
 * The broker's core, as the in-process client reaches it. All but the loop are for the core thread.
 *
 * @param ready whether the node is in a working cluster
 * @param pushingBack whether publishers must wait, because too much is on its way
 */
public record Core(Loop loop, Gateway gateway, BooleanSupplier ready, BooleanSupplier pushingBack) {}
