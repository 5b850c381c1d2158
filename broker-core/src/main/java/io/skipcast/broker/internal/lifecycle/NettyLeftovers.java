package io.skipcast.broker.internal.lifecycle;

import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What Netty leaves undone when it is thrown away with a web application's class loader. */
final class NettyLeftovers {
    private static final Logger LOG = LoggerFactory.getLogger(NettyLeftovers.class);
    private static final ClassLoader LOADER = NettyLeftovers.class.getClassLoader();

    private NettyLeftovers() {}

    static void tidy() {
        if (LOADER != ClassLoader.getSystemClassLoader()) {
            loadWhatItsFinalizerNeeds();
            if (ModuleLayer.boot().findModule("jdk.jfr").isPresent()) {
                FlightListener.remove();
            }
        }
    }

    /** The buffer pool frees its memory in a finalizer, by which time an application server refuses to load classes. */
    private static void loadWhatItsFinalizerNeeds() {
        try {
            Class<?> cache = Class.forName("io.netty.util.concurrent.ConcurrentSkipListIntObjMultimap", false, LOADER);
            Class<?>[] loaded = cache.getDeclaredClasses();
            LOG.debug("Loaded {} classes for Netty's finalizer", loaded.length);
        } catch (ClassNotFoundException e) {
            LOG.debug("This Netty's pool is built differently", e);
        }
    }

    /**
     * Netty gives the JDK's flight recorder a listener, which holds the class loader, and keeps no reference to it.
     * Java 25 removes a listener that is equal to the one named, so this can stand in for it. Java 17 wants the very
     * object, and there the host must turn Netty's events off.
     */
    private static final class FlightListener implements FlightRecorderListener {
        static void remove() {
            FlightRecorder.removeListener(new FlightListener());
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other != null
                    && other.getClass().getName().equals("io.netty.buffer.JfrEventRegistration")
                    && other.getClass().getClassLoader() == LOADER;
        }

        @Override
        public int hashCode() {
            return 0;
        }
    }
}
