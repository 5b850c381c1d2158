/** How many bytes placement saves between real brokers. */
@NullMarked
package io.skipcast.benchmarks.traffic;

import org.jspecify.annotations.NullMarked;
