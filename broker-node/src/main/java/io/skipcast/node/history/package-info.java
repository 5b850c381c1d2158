/** Subscriptions with a cursor: the join between a history and the live messages. */
@NullMarked
package io.skipcast.node.history;

import org.jspecify.annotations.NullMarked;
