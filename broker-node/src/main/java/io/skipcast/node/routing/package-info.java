/** Finds the brokers that want a message, through the Skip Graph, and carries it to them exactly once and in order. */
@NullMarked
package io.skipcast.node.routing;

import org.jspecify.annotations.NullMarked;
