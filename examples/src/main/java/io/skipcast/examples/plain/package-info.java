/** A broker in a plain {@code main}. */
@NullMarked
package io.skipcast.examples.plain;

import org.jspecify.annotations.NullMarked;
