package io.skipcast.server.node;

import io.skipcast.broker.Broker;
import io.skipcast.broker.internal.standalone.StandaloneSettings;
import io.skipcast.server.admin.AdminOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A standalone node's settings, with the plugins of its folder. */
public record Configuration(StandaloneSettings settings) {
    /** @throws ConfigException for the first setting or plugin that is wrong */
    public static Configuration load(
            Map<String, String> environment, @Nullable Path file, List<StandaloneSettings.Flag> flags) {
        return new Configuration(new StandaloneSettings(
                environment, file, flags, folder -> folder.map(PluginJars::load).orElseGet(PluginJars::builtIn)));
    }

    /** Checks the settings against each other, and the files that they name. */
    public void check() {
        admin();
        builder().check();
    }

    /** Empty if the admin port is off. */
    Optional<AdminOptions> admin() {
        String token = settings.adminToken().orElse(null);
        return settings.adminPort()
                .map(port -> new AdminOptions(
                        settings.adminBind(), port, token, settings.adminKeys().orElse(null)));
    }

    Broker.Builder builder() {
        return settings.builder();
    }
}
