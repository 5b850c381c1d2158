/** A strict codec for the server's side of MQTT 3.1, 3.1.1 and 5, on plain byte arrays. */
@NullMarked
package io.skipcast.broker.internal.mqtt.codec;

import org.jspecify.annotations.NullMarked;
