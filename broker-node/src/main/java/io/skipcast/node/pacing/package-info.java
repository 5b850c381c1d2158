/** The subscription option {@code max-rate}: holding messages back, and letting newer ones take their place. */
@NullMarked
package io.skipcast.node.pacing;

import org.jspecify.annotations.NullMarked;
