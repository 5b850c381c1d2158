/** Runs an MQTT broker inside an application. Start at {@link io.skipcast.broker.Broker}. */
@NullMarked
package io.skipcast.broker;

import org.jspecify.annotations.NullMarked;
