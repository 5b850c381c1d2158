/** One broker's whole state machine: events in, effects out, with no thread, socket or clock of its own. */
@NullMarked
package io.skipcast.broker.internal.node;

import org.jspecify.annotations.NullMarked;
