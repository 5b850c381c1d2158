/** How long the trouble of one broker holds up the clients of the others. */
@NullMarked
package io.skipcast.benchmarks.containment;

import org.jspecify.annotations.NullMarked;
