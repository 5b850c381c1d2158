/** One broker's whole state machine: events in, effects out, with no thread, socket or clock of its own. */
@NullMarked
package io.skipcast.node;

import org.jspecify.annotations.NullMarked;
