package io.skipcast.node.coordinator;

/** A moving geometric mean, on which a pause of the JVM leaves far less of a mark than on an arithmetic one. */
final class Smoothed {
    private final int memory;
    private double meanLog;
    private int samples;

    /** It follows about the last {@code memory} samples. */
    Smoothed(int memory) {
        this.memory = memory;
    }

    void add(double sample) {
        samples = Math.min(memory, samples + 1);
        meanLog += (StrictMath.log(Math.max(1, sample)) - meanLog) / samples;
    }

    int samples() {
        return samples;
    }

    /** 0 before the first sample. */
    long value() {
        return samples == 0 ? 0 : Math.round(StrictMath.exp(meanLog));
    }
}
