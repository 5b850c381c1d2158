/** What placement gains by the delay model, with the real planner and the real tree on simulated brokers. */
@NullMarked
package io.skipcast.benchmarks.placement;

import org.jspecify.annotations.NullMarked;
