/** The Java SDK: an MQTT 5 client that sits where the cluster wants it. Start at {@link io.skipcast.client.SkipcastClient}. */
@NullMarked
package io.skipcast.client;

import org.jspecify.annotations.NullMarked;
