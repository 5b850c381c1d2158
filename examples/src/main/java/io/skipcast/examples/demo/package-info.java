/** The demo: live scores go through a real Kafka and three brokers to a crowd that checks every update. */
@NullMarked
package io.skipcast.examples.demo;

import org.jspecify.annotations.NullMarked;
