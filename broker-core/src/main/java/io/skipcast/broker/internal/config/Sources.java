package io.skipcast.broker.internal.config;

import io.skipcast.broker.ConfigException;
import io.skipcast.broker.Plugin;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The places that settings come from. {@link #set} beats the environment, which beats the file and the defaults. */
public final class Sources {
    private static final Pattern PLUGIN_NAME = Pattern.compile("[a-z][a-z0-9-]*");

    private final boolean standalone;
    private final Map<String, Value> given = Values.emptyLayer();
    private Map<String, String> environment = Map.of();
    private @Nullable Path file;

    private Sources(boolean standalone) {
        this.standalone = standalone;
    }

    /** With defaults that open no port and write no file. */
    public static Sources embedded() {
        return new Sources(false);
    }

    /** With the usual ports and a data directory as defaults. */
    public static Sources standalone() {
        return new Sources(true);
    }

    public Sources file(Path yaml) {
        file = yaml;
        return this;
    }

    public Sources environment(Map<String, String> variables) {
        environment = Map.copyOf(variables);
        return this;
    }

    /** {@code origin} is how messages name the place, such as {@code --mqtt-port}. */
    public Sources set(String key, String text, String origin) {
        given.put(key.strip(), new Value(Objects.requireNonNull(text, key), origin));
        return this;
    }

    /** Reads and checks everything, and has each plugin read its section. */
    public Settings load(List<Plugin> plugins) {
        Values values = merge();
        Settings settings = new Settings(values);
        Set<String> taken = Keys.all().stream()
                .map(setting -> setting.key().split("\\.", -1)[0])
                .collect(Collectors.toCollection(HashSet::new));
        for (Plugin plugin : plugins) {
            configure(plugin, values, taken);
        }
        values.rejectUnknownKeys();
        return settings;
    }

    /** The broker's own settings, before its plugins are known. Unknown keys are let pass. */
    public Settings loadOwn() {
        return new Settings(merge());
    }

    private Values merge() {
        Values values = new Values();
        values.overlay(defaults());
        if (file != null) {
            values.overlay(YamlFile.read(file));
        }
        values.overlay(Environment.read(environment));
        values.overlay(given);
        return values;
    }

    private Map<String, Value> defaults() {
        Map<String, Value> defaults = Values.emptyLayer();
        for (Setting<?> setting : Keys.all()) {
            String text = standalone ? setting.standaloneDefault() : setting.embeddedDefault();
            if (!text.isEmpty()) {
                defaults.put(setting.key(), new Value(text, Value.DEFAULT));
            }
        }
        return defaults;
    }

    private static void configure(Plugin plugin, Values values, Set<String> taken) {
        String type = plugin.getClass().getName();
        try {
            String name = plugin.name();
            if (!PLUGIN_NAME.matcher(name).matches()) {
                throw new ConfigException("plugin " + type + ": a name is lower-case letters, digits and dashes");
            }
            if (!taken.add(name)) {
                throw new ConfigException("plugin " + type + ": the name " + name + " is taken");
            }
            plugin.configure(new Section(values, "").section(name));
        } catch (ConfigException e) {
            throw e;
        } catch (RuntimeException | LinkageError e) {
            throw (ConfigException)
                    new ConfigException("plugin " + type + " could not read its settings: " + e).initCause(e);
        }
    }
}
