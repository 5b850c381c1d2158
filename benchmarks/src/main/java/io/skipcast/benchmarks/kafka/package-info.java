/** Kafka-to-socket throughput and latency, beside a plain consumer of the same topic. */
@NullMarked
package io.skipcast.benchmarks.kafka;

import org.jspecify.annotations.NullMarked;
