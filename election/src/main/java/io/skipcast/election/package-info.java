/** Leader election by Ohto and Ibaraki's Algorithm A, as a state machine with no thread, socket or clock. */
@NullMarked
package io.skipcast.election;

import org.jspecify.annotations.NullMarked;
