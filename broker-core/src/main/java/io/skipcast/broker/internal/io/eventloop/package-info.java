/** Event loops that work in turns, and the only use of Vert.x's internal API. */
@NullMarked
package io.skipcast.broker.internal.io.eventloop;

import org.jspecify.annotations.NullMarked;
