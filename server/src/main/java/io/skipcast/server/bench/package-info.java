/** A load generator for any MQTT broker, and for NATS. One thread serves every connection, and allocates nothing per message. */
@NullMarked
package io.skipcast.server.bench;

import org.jspecify.annotations.NullMarked;
