package io.skipcast.broker.internal.lifecycle;

import io.netty.util.internal.PlatformDependent;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;

/** The broker-wide limits. Those left out are shares of the heap, which leave room to collect garbage. */
record HeapShares(Settings settings, long heapBytes) {
    /** What the default connection limit allows for each. */
    private static final int CONNECTION_BYTES = 8 << 10;

    static HeapShares of(Settings settings) {
        return new HeapShares(settings, Runtime.getRuntime().maxMemory());
    }

    long queueBytes() {
        return settings.find(Keys.BROKER_QUEUES).orElse(heapBytes / 8);
    }

    long retainedIndexBytes() {
        return heapBytes / 3;
    }

    long willBytes() {
        return settings.find(Keys.WILLS).orElse(heapBytes / 16);
    }

    /** For a broker with no data directory. */
    long storedBytes() {
        return settings.find(Keys.STORED).orElse(heapBytes / 6);
    }

    /** A buffer grows by half at a time, so the largest packet needs more than its own size. */
    long partialPacketBytes() {
        return settings.find(Keys.PARTIAL_PACKETS).orElse(Math.max(heapBytes / 8, 2 * settings.get(Keys.MAX_PACKET)));
    }

    /** These lie outside the heap, where the JVM allows as much again unless it is told otherwise. */
    long socketBytes() {
        return settings.find(Keys.SOCKET_BUFFERS).orElse(Math.min(heapBytes, PlatformDependent.maxDirectMemory()) / 2);
    }

    long sessionMemoryBytes() {
        return settings.find(Keys.SESSION_MEMORY).orElse(heapBytes / 4);
    }

    long replayCacheBytes() {
        return settings.find(Keys.REPLAY_CACHE).orElse(heapBytes / 8);
    }

    long routeCacheBytes() {
        return settings.find(Keys.ROUTE_CACHE).orElse(heapBytes / 16);
    }

    int connections() {
        return settings.find(Keys.CONNECTIONS).orElse((int) Math.min(Integer.MAX_VALUE, heapBytes / CONNECTION_BYTES));
    }

    /** Half, so that a fleet that shares one login has room, and leaves room. */
    int userConnections() {
        return connections() - connections() / 2;
    }
}
