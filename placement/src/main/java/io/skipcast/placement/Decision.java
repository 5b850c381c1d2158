package io.skipcast.placement;

/**
 * A policy's answer for one topic.
 *
 * @param width how many brokers the topic should use; the planner may depart from it to keep brokers even
 */
public record Decision(Mode mode, DecidedBy decidedBy, int width) {
    public Decision {
        Checks.that(width >= 1, "a topic needs at least 1 broker, not %d", width);
    }

    Decision withWidth(int newWidth) {
        return new Decision(mode, decidedBy, newWidth);
    }
}
