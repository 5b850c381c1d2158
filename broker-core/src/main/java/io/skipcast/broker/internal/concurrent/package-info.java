/** The threads on which adapters do what would block an event loop. */
@NullMarked
package io.skipcast.broker.internal.concurrent;

import org.jspecify.annotations.NullMarked;
