/** A broker on the event loops of a Vert.x application. */
@NullMarked
package io.skipcast.examples.vertx;

import org.jspecify.annotations.NullMarked;
