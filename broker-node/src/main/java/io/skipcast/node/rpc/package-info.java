/** Typed messages and requests between brokers, made reliable over links that may lose frames. */
@NullMarked
package io.skipcast.node.rpc;

import org.jspecify.annotations.NullMarked;
