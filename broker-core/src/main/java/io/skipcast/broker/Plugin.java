package io.skipcast.broker;

import java.util.Map;

/**
 * An extension of one broker. On its own it is a source: it publishes through its {@link PluginContext}. It takes on
 * more by implementing any of the interfaces in {@code io.skipcast.broker.plugin}.
 *
 * <p>Only {@link #configure} can stop a broker from starting. Whatever else a plugin throws is logged and counted,
 * and only a failure of the JVM itself, such as an {@link OutOfMemoryError}, stops the broker.
 */
public interface Plugin {
    /** Lower-case letters, digits and dashes. It is also the name of the plugin's section in the configuration. */
    String name();

    /**
     * Reads and checks the plugin's section, which may be empty. A key that it does not ask for is reported as unknown.
     * It may be called again, or without a start to follow, so it must open nothing.
     *
     * @throws ConfigException from {@link ConfigSection#error}
     */
    default void configure(ConfigSection section) {}

    /**
     * Starts the plugin, before any client is let in. The broker may not be ready yet. If this throws, the broker runs
     * on, and refuses whatever would have needed the plugin's consent.
     */
    default void start(PluginContext context) throws Exception {}

    /** The broker is about to drain, and still works. A source stops here, and may wait for its last publishes. */
    default void beforeDrain() throws Exception {}

    /** The broker has drained, or the plugin's start failed. Release everything. */
    default void stop() throws Exception {}

    /** What operators see in the admin API: strings, numbers, booleans, and lists and maps of them. No secrets. */
    default Map<String, Object> status() {
        return Map.of();
    }
}
