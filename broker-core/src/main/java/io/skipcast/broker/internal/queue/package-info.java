/** Bounded queues of messages that wait for slow or absent subscribers. */
@NullMarked
package io.skipcast.broker.internal.queue;

import org.jspecify.annotations.NullMarked;
