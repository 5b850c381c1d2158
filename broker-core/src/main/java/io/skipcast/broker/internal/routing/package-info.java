/** Finds the brokers that want a message, through the Skip Graph, and carries it to them exactly once and in order. */
@NullMarked
package io.skipcast.broker.internal.routing;

import org.jspecify.annotations.NullMarked;
