/** The fault test: real brokers are killed, frozen, cut off and restarted under load, and every message is accounted for. */
@NullMarked
package io.skipcast.benchmarks.faults;

import org.jspecify.annotations.NullMarked;
