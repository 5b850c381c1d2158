/** A standalone node: its configuration and plugin jars, a broker, and the admin port. */
@NullMarked
package io.skipcast.server.node;

import org.jspecify.annotations.NullMarked;
