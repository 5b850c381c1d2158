package io.skipcast.skipgraph;

/** The random bits that all of a broker's keys share. They are a hash of its id, so anyone can work them out. */
final class MembershipVector {
    /** Enough for searches to stay logarithmic up to tens of thousands of brokers. */
    static final int LEVELS = 16;

    private MembershipVector() {}

    /** How many levels, counting from level 0, hold the keys of both brokers in one list. */
    static int sharedLevels(long broker, long other) {
        return Math.min(LEVELS, 1 + Long.numberOfTrailingZeros(hash(broker) ^ hash(other)));
    }

    /** The SplitMix64 mixing function. Brokers must agree on it, so it is part of the protocol. */
    static long hash(long value) {
        long bits = value + 0x9E3779B97F4A7C15L;
        bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
        bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
        return bits ^ (bits >>> 31);
    }
}
