package io.skipcast.node.coordinator;

import io.skipcast.placement.DelayModel;
import io.skipcast.placement.Planner;
import io.skipcast.placement.StandardPolicy;

/**
 * How subscribers are placed. All but the move rate count only on the leader.
 *
 * @param hopNanos the paper's {@code t_c}, or {@link #MEASURE}
 * @param subscriberNanos the paper's {@code t_p}, or {@link #MEASURE}
 * @param movesPerSecond how fast this broker sends connected clients elsewhere; at 0 it does so only to drain
 */
public record PlacementOptions(
        Planner planner, long hopNanos, long subscriberNanos, long intervalMillis, int movesPerSecond) {
    public static final long MEASURE = 0;

    public static final PlacementOptions DEFAULTS = new PlacementOptions(
            new Planner(StandardPolicy.THRESHOLD, DelayModel.DEFAULT_UNIT_FLOOR), MEASURE, MEASURE, 2_000, 200);
}
