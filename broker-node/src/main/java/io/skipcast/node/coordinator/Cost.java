package io.skipcast.node.coordinator;

/** One of the model's two costs, and where it comes from. */
public record Cost(long picos, Source source) {
    static final double PICOS_PER_MILLI = 1e9;

    /** Where a cost comes from. */
    public enum Source {
        /** The leader's configuration. */
        PINNED,
        MEASURED,
        /** The paper's example, because there has been nothing to measure. */
        ASSUMED
    }

    static Cost assumed(double millis) {
        return new Cost(Math.round(millis * PICOS_PER_MILLI), Source.ASSUMED);
    }

    public double millis() {
        return picos / PICOS_PER_MILLI;
    }
}
