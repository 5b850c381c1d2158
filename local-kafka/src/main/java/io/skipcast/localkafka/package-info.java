/** A real single-node Kafka inside this JVM, on loopback. It is for tests and demos, and is never part of a broker. */
@NullMarked
package io.skipcast.localkafka;

import org.jspecify.annotations.NullMarked;
