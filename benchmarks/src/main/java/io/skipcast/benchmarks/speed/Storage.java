package io.skipcast.benchmarks.speed;

/** How many brokers write a persistent subscriber's message to a file, and when they force it to the disk. */
record Storage(int copies, String fsync) {
    static final Storage NONE = new Storage(0, "never");
}
