/** Bounded queues of messages that wait for slow or absent subscribers. */
@NullMarked
package io.skipcast.node.queue;

import org.jspecify.annotations.NullMarked;
