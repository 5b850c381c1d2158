package io.skipcast.broker;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a plugin is doing.
 *
 * @param failure why it is not running, or null
 * @param details its own {@link Plugin#status}
 */
public record PluginStatus(String name, @Nullable String failure, Map<String, Object> details) {}
