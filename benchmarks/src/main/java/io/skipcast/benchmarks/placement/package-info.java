/** What placement gains: on real brokers, and by the delay model on simulated ones. */
@NullMarked
package io.skipcast.benchmarks.placement;

import org.jspecify.annotations.NullMarked;
