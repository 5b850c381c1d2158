package io.skipcast.broker.internal.standalone;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Plugin;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.config.Sources;
import io.skipcast.broker.internal.lifecycle.BrokerBuilder;
import io.skipcast.broker.internal.lifecycle.TlsFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.KeyManagerFactory;
import org.jspecify.annotations.Nullable;

/** A standalone broker's settings, and the plugins that have read theirs. */
public final class StandaloneSettings {
    private final Sources sources;
    private final List<Plugin> plugins;
    private final Settings settings;

    /** A value from the command line. Messages name it by its flag. */
    public record Flag(String name, String key, String text) {}

    /** A setting as {@code config print} shows it. */
    public record Shown(String key, String value, String origin) {}

    /**
     * @param findPlugins is given {@code plugins.dir}, unless that is off
     * @throws ConfigException for the first setting or plugin that is wrong
     */
    public StandaloneSettings(
            Map<String, String> environment,
            @Nullable Path file,
            List<Flag> flags,
            Function<Optional<Path>, List<Plugin>> findPlugins) {
        sources = Sources.standalone().environment(environment);
        if (file != null) {
            sources.file(file);
        }
        flags.forEach(flag -> sources.set(flag.key, flag.text, flag.name));
        plugins = findPlugins.apply(sources.loadOwn().find(Keys.PLUGIN_DIR));
        settings = sources.load(plugins);
    }

    public Broker.Builder builder() {
        Broker.Builder builder = new BrokerBuilder(sources);
        plugins.forEach(builder::plugin);
        return builder;
    }

    public String bind() {
        return settings.get(Keys.BIND);
    }

    public String adminBind() {
        return settings.get(Keys.ADMIN_BIND);
    }

    /** Empty if the admin port is off. */
    public Optional<Integer> adminPort() {
        return settings.find(Keys.ADMIN_PORT);
    }

    public Optional<String> adminToken() {
        return settings.secret(Keys.ADMIN_TOKEN, Keys.ADMIN_TOKEN_FILE);
    }

    /** Empty unless the admin port uses TLS. See {@link TlsFiles#adminKeys}. */
    public Optional<Supplier<KeyManagerFactory>> adminKeys() {
        return settings.get(Keys.ADMIN_TLS) ? Optional.of(TlsFiles.adminKeys(settings)) : Optional.empty();
    }

    /** Secrets are hidden. */
    public List<Shown> all() {
        return settings.entries().stream()
                .map(entry -> new Shown(entry.key(), entry.value(), entry.origin()))
                .toList();
    }
}
