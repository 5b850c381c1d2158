package io.skipcast.spring;

import io.skipcast.broker.Broker;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Turns the properties under {@code skipcast} into the broker's keys, with Spring's precedence and relaxed names. */
final class BrokerProperties {
    private static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of("skipcast");
    private static final String ENABLED = "enabled";
    private static final String CONFIG_FILE = "config-file";
    private static final String ISOLATED = "isolated";
    /** What Spring calls the properties that a test class sets itself. */
    private static final Set<String> TEST_SOURCES = Set.of("Inlined Test Properties", "Dynamic Test Properties");

    private final Iterable<ConfigurationPropertySource> sources;
    private final PlaceholdersResolver placeholders;
    private final boolean isolated;
    private final Set<String> setByTest = new HashSet<>();

    BrokerProperties(ConfigurableEnvironment environment) {
        sources = ConfigurationPropertySources.get(environment);
        isolated = environment.getProperty(Isolation.PROPERTY, Boolean.class, false);
        placeholders = new PropertySourcesPlaceholdersResolver(environment);
    }

    void applyTo(Broker.Builder builder) {
        Map<String, String> values = values(keys(builder));
        values.remove(ENABLED);
        values.remove(ISOLATED);
        String file = values.remove(CONFIG_FILE);
        if (file != null && !file.isBlank()) {
            builder.configFile(Path.of(file.strip()));
        }
        if (isolated) {
            Isolation.apply(values, setByTest, file != null && !file.isBlank());
        }
        values.forEach(builder::set);
        builder.environment(variablesInSkipcastsSpelling());
    }

    /**
     * The broker's own keys, and whatever else is written under the prefix: a plugin's key, or a mistake to report.
     * Variables add none, as Kubernetes sets several of its own for a service named skipcast.
     */
    private Map<ConfigurationPropertyName, String> keys(Broker.Builder builder) {
        Map<ConfigurationPropertyName, String> keys = new LinkedHashMap<>();
        Stream.concat(Stream.of(ENABLED, CONFIG_FILE), builder.keys().stream())
                .forEach(key -> keys.put(PREFIX.append(key), key));
        for (ConfigurationPropertySource source : sources) {
            if (source instanceof IterableConfigurationPropertySource names
                    && !(source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource)) {
                names.stream().filter(PREFIX::isAncestorOf).forEach(name -> keys.putIfAbsent(name, keyOf(name)));
            }
        }
        return keys;
    }

    /** The first source that has a key wins, and as elsewhere in Spring, it gives a list whole. */
    private Map<String, String> values(Map<ConfigurationPropertyName, String> keys) {
        Map<String, String> values = new LinkedHashMap<>();
        Map<String, ConfigurationPropertySource> winners = new HashMap<>();
        for (ConfigurationPropertySource source : sources) {
            keys.forEach((name, key) -> {
                Object value = find(source, name, key);
                String listOrKey = key.replaceFirst("\\[.*", "");
                if (value != null && winners.computeIfAbsent(listOrKey, first -> source) == source) {
                    values.put(key, String.valueOf(value));
                    if (source.getUnderlyingSource() instanceof PropertySource<?> named
                            && TEST_SOURCES.contains(named.getName())) {
                        setByTest.add(key);
                    }
                }
            });
        }
        KafkaPlaceholders kafka = new KafkaPlaceholders(values);
        values.replaceAll((key, value) ->
                kafka.resolveOthers(key, value, text -> String.valueOf(placeholders.resolvePlaceholders(text))));
        return values;
    }

    private static @Nullable Object find(
            ConfigurationPropertySource source, ConfigurationPropertyName name, String key) {
        ConfigurationProperty property = source.getConfigurationProperty(name);
        if (property == null && source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource variables) {
            String inSkipcastsSpelling =
                    key.replace("]", "").replaceAll("[.\\[]", "__").replace('-', '_');
            return variables.getProperty("SKIPCAST_" + inSkipcastsSpelling.toUpperCase(Locale.ROOT));
        }
        return property == null ? null : property.getValue();
    }

    /** Spring's spelling loses dashes, so a plugin's key that is only in a variable needs the double underscores. */
    private Map<String, String> variablesInSkipcastsSpelling() {
        Map<String, String> found = new HashMap<>();
        for (ConfigurationPropertySource source : sources) {
            if (source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource variables) {
                Stream.of(variables.getPropertyNames())
                        .filter(name -> name.contains("__"))
                        .forEach(name -> found.putIfAbsent(name, String.valueOf(variables.getProperty(name))));
            }
        }
        return found;
    }

    private static String keyOf(ConfigurationPropertyName name) {
        StringBuilder key = new StringBuilder();
        for (int i = PREFIX.getNumberOfElements(); i < name.getNumberOfElements(); i++) {
            String element = name.getElement(i, ConfigurationPropertyName.Form.ORIGINAL);
            if (name.isNumericIndex(i)) {
                key.append('[').append(element).append(']');
            } else {
                key.append(key.isEmpty() ? "" : ".").append(element);
            }
        }
        return key.toString();
    }
}
