package io.skipcast.server.node;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Plugin;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.config.Sources;
import io.skipcast.broker.internal.runtime.BrokerBuilder;
import io.skipcast.server.admin.AdminOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A standalone node's settings, and the plugins that have read theirs. */
public record Configuration(Sources sources, Settings settings, List<Plugin> plugins) {
    /** @throws ConfigException for the first setting or plugin that is wrong */
    public static Configuration load(Sources sources) {
        Settings own = sources.loadOwn();
        Optional<Path> folder = own.find(Keys.PLUGIN_DIR);
        List<Plugin> plugins = folder.map(PluginJars::load).orElseGet(PluginJars::builtIn);
        return new Configuration(sources, sources.load(plugins), plugins);
    }

    /** Checks the settings against each other, and the files that they name. */
    public void check() {
        admin();
        builder().check();
    }

    /** Empty if the admin port is off. */
    Optional<AdminOptions> admin() {
        String token = settings.secret(Keys.ADMIN_TOKEN, Keys.ADMIN_TOKEN_FILE).orElse(null);
        return settings.find(Keys.ADMIN_PORT).map(port -> new AdminOptions(settings.get(Keys.ADMIN_BIND), port, token));
    }

    Broker.Builder builder() {
        Broker.Builder builder = new BrokerBuilder(sources);
        plugins.forEach(builder::plugin);
        return builder;
    }
}
