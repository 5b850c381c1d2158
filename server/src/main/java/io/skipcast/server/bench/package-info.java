/** A load generator for any MQTT broker. One thread serves every connection, and allocates nothing per message. */
@NullMarked
package io.skipcast.server.bench;

import org.jspecify.annotations.NullMarked;
