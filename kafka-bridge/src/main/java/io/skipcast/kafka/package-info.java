/** Kafka in and out, as a plugin on the broker's public API. {@link io.skipcast.kafka.KafkaBridge} is its one public class. */
@NullMarked
package io.skipcast.kafka;

import org.jspecify.annotations.NullMarked;
