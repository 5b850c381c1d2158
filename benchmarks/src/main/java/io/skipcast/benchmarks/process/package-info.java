/** Brokers as real processes on loopback: starting them, signalling them, and ending them whatever happens. */
@NullMarked
package io.skipcast.benchmarks.process;

import org.jspecify.annotations.NullMarked;
