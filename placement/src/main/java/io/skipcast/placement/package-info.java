/**
 * Decides which brokers a topic's subscribers should sit on. A {@link io.skipcast.placement.Planner} turns load reports
 * into a {@link io.skipcast.placement.Plan}; nothing here has a thread, socket, clock or random source.
 */
@NullMarked
package io.skipcast.placement;

import org.jspecify.annotations.NullMarked;
