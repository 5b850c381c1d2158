package io.skipcast.broker.internal.runtime;

import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;

/** The broker-wide limits. Those left out are shares of the heap, which fit it together with room to collect garbage. */
record HeapShares(Settings settings, long heapBytes) {
    /** What the default connection limit allows for each. An idle one takes far less. */
    private static final int CONNECTION_BYTES = 8 << 10;

    static HeapShares of(Settings settings) {
        return new HeapShares(settings, Runtime.getRuntime().maxMemory());
    }

    long queueBytes() {
        return settings.find(Keys.BROKER_QUEUES).orElse(heapBytes / 8);
    }

    /** A buffer grows by half at a time, so the largest packet needs more than its own size. */
    long partialPacketBytes() {
        return settings.find(Keys.PARTIAL_PACKETS).orElse(Math.max(heapBytes / 8, 2 * settings.get(Keys.MAX_PACKET)));
    }

    /** A clustered broker's heap also holds the replicas of about two brokers' logs. */
    long storedBytes() {
        return settings.find(Keys.STORED).orElse(heapBytes / (Blueprint.clustered(settings) ? 16 : 8));
    }

    /** Retained messages are part of the stored state, and must leave room there for sessions. */
    long retainedBytes() {
        return settings.find(Keys.RETAINED).orElse(storedBytes() / 2);
    }

    long routeCacheBytes() {
        return settings.find(Keys.ROUTE_CACHE).orElse(heapBytes / 16);
    }

    int connections() {
        return settings.find(Keys.CONNECTIONS).orElse((int) Math.min(Integer.MAX_VALUE, heapBytes / CONNECTION_BYTES));
    }
}
