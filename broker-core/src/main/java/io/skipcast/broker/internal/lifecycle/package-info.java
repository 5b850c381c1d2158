/** Wires the state machine to sockets, disk, Hazelcast and plugins, and starts, restarts and stops it. */
@NullMarked
package io.skipcast.broker.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
