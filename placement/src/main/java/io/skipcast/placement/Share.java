package io.skipcast.placement;

/**
 * One broker's part of a topic.
 *
 * @param weight its chance of getting a new subscriber, against the topic's other shares
 * @param target how many of the topic's subscribers it should hold, pinned ones included
 * @param held how many it held when the plan was made
 */
public record Share(String broker, int weight, int target, int held) {
    public Share {
        Checks.that(
                weight >= 1 && target >= 0 && held >= 0,
                "the share of '%s' has weight %d, target %d and holds %d",
                broker,
                weight,
                target,
                held);
    }

    int surplus() {
        return Math.max(0, held - target);
    }

    int shortfall() {
        return Math.max(0, target - held);
    }
}
