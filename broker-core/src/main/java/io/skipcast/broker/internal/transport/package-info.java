/** MQTT's listeners and connections: everything between a client's socket and the core. */
@NullMarked
package io.skipcast.broker.internal.transport;

import org.jspecify.annotations.NullMarked;
