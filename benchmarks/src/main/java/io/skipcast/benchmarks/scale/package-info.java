/** How routing grows with the number of brokers, in simulation. */
@NullMarked
package io.skipcast.benchmarks.scale;

import org.jspecify.annotations.NullMarked;
