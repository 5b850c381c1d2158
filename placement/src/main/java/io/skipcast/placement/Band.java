package io.skipcast.placement;

/** The loads that count as even. It always admits the whole numbers on both sides of the level. */
record Band(long low, long high) {
    static Band around(double level, double tolerance) {
        return new Band((long) Math.min(Math.floor(level), Math.ceil(level * (1 - tolerance))), (long)
                Math.max(Math.ceil(level), Math.floor(level * (1 + tolerance))));
    }
}
