package io.skipcast.broker.internal.runtime;

import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;

/** The broker-wide limits. Those left out are shares of the heap, which leave room to collect garbage. */
record HeapShares(Settings settings, long heapBytes) {
    /** What the default connection limit allows for each. */
    private static final int CONNECTION_BYTES = 8 << 10;

    static HeapShares of(Settings settings) {
        return new HeapShares(settings, Runtime.getRuntime().maxMemory());
    }

    /** Queued and retained messages are stored too, and a full store refuses publishes before any queue gives way. */
    void check() {
        if (storedBytes() <= queueBytes() + retainedBytes()) {
            throw settings.error(
                    Keys.STORED,
                    "it must exceed limits.broker-queues and limits.retained together, which are "
                            + (queueBytes() + retainedBytes()) + " bytes");
        }
    }

    long queueBytes() {
        return settings.find(Keys.BROKER_QUEUES).orElse(messageShareBytes() / 2);
    }

    long retainedBytes() {
        return settings.find(Keys.RETAINED).orElse(messageShareBytes() / 4);
    }

    long storedBytes() {
        return settings.find(Keys.STORED)
                .orElse(Math.max(messageShareBytes(), (queueBytes() + retainedBytes()) / 3 * 4));
    }

    /** A buffer grows by half at a time, so the largest packet needs more than its own size. */
    long partialPacketBytes() {
        return settings.find(Keys.PARTIAL_PACKETS).orElse(Math.max(heapBytes / 8, 2 * settings.get(Keys.MAX_PACKET)));
    }

    long sessionMemoryBytes() {
        return settings.find(Keys.SESSION_MEMORY).orElse(heapBytes / 4);
    }

    long routeCacheBytes() {
        return settings.find(Keys.ROUTE_CACHE).orElse(heapBytes / 16);
    }

    int connections() {
        return settings.find(Keys.CONNECTIONS).orElse((int) Math.min(Integer.MAX_VALUE, heapBytes / CONNECTION_BYTES));
    }

    /** A clustered broker's heap also holds the replicas of about two brokers' logs. */
    private long messageShareBytes() {
        return heapBytes / (Blueprint.clustered(settings) ? 8 : 4);
    }
}
