/** Speed and memory under the load of {@code skipcast bench}: beside other brokers, and as sizes grow. */
@NullMarked
package io.skipcast.benchmarks.speed;

import org.jspecify.annotations.NullMarked;
