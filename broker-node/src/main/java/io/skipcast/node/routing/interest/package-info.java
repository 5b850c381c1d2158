/** Which brokers want a topic: the keys that this broker puts in the Skip Graph, and the routes that it reads there. */
@NullMarked
package io.skipcast.node.routing.interest;

import org.jspecify.annotations.NullMarked;
