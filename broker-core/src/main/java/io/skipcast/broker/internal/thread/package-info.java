/** The threads on which adapters do what would block an event loop. */
@NullMarked
package io.skipcast.broker.internal.thread;

import org.jspecify.annotations.NullMarked;
