/** Serves the page in {@code examples/browser}, which follows a topic with MQTT.js. */
@NullMarked
package io.skipcast.examples.browser;

import org.jspecify.annotations.NullMarked;
