/** MQTT's listeners and connections: everything between a client's socket and the node. */
@NullMarked
package io.skipcast.broker.internal.mqtt.transport;

import org.jspecify.annotations.NullMarked;
