/** Event loops that work in turns, and the only use of Vert.x's internal API. */
@NullMarked
package io.skipcast.broker.internal.loop;

import org.jspecify.annotations.NullMarked;
