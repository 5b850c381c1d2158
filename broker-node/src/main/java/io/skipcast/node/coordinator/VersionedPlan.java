package io.skipcast.node.coordinator;

import io.skipcast.node.codec.Tag;
import io.skipcast.placement.Plan;
import io.skipcast.wire.MalformedException;

/** A plan as the leader publishes it, with all that the next leader needs to carry it on. */
@Tag(41)
record VersionedPlan(long version, byte[] plan, DelayCosts delayCosts, int unitFloor) {
    Plan decoded() {
        try {
            return Plan.decode(plan);
        } catch (IllegalArgumentException e) {
            throw new MalformedException("not a plan: " + e.getMessage());
        }
    }
}
