/** A plugin, for a builder or for a jar in a standalone broker's {@code plugins} folder. */
@NullMarked
package io.skipcast.examples.plugin;

import org.jspecify.annotations.NullMarked;
