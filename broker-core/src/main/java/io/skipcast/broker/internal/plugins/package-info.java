/** Runs plugins, and keeps what they throw, and how long they take, from harming the broker. */
@NullMarked
package io.skipcast.broker.internal.plugins;

import org.jspecify.annotations.NullMarked;
