package io.skipcast.broker.plugin;

/**
 * Who published a message. A plugin that is both source and sink skips its own messages by it.
 *
 * @param name the client id or the plugin's name; empty for the application
 */
public record Origin(Kind kind, String name) {
    /** The ways into a broker. */
    public enum Kind {
        CLIENT,
        APPLICATION,
        PLUGIN
    }

    /** Whether the message came from that plugin's {@link io.skipcast.broker.PluginContext#publish}. */
    public boolean isPlugin(String pluginName) {
        return kind == Kind.PLUGIN && name.equals(pluginName);
    }
}
