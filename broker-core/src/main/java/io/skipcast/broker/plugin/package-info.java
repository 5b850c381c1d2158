/**
 * The parts that a {@link io.skipcast.broker.Plugin} can play. Unless an interface says otherwise, its methods are
 * called on event loops, several at once, and must not block: slow work belongs in the stage that they return. A stage
 * that takes longer than the setting {@code plugins.timeout} ({@code plugins.sink-timeout} for a sink) counts as failed.
 */
@NullMarked
package io.skipcast.broker.plugin;

import org.jspecify.annotations.NullMarked;
