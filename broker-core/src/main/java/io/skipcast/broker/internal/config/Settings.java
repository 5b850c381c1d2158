package io.skipcast.broker.internal.config;

import io.skipcast.broker.ConfigException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The checked value of every setting. */
public final class Settings {
    /** Plugins' keys are not in the table, so their secrets are known by name. */
    private static final Pattern SECRET_NAME = Pattern.compile(
            "passw|passphrase|secret|token|credential|jaas|user\\.info|(keystore|private|api|access)[._-]?key",
            Pattern.CASE_INSENSITIVE);

    private final Values values;
    private final Map<Setting<?>, Object> parsed = new HashMap<>();

    /** A value as it was written, or hidden if secret, and where it came from. */
    public record Entry(String key, String value, String origin) {}

    Settings(Values values) {
        this.values = values;
        Section root = new Section(values, "");
        for (Setting<?> setting : Keys.all()) {
            Optional<?> value = setting.type().reader().apply(root, setting.key());
            if (value.isPresent()) {
                parsed.put(setting, value.get());
            } else if (!setting.embeddedDefault().isEmpty()) {
                throw error(setting, "a value is required; leave the key out to get " + setting.embeddedDefault());
            }
        }
    }

    /** The value of a setting that has a default. */
    public <T> T get(Setting<T> setting) {
        return find(setting).orElseThrow(() -> new IllegalStateException(setting.key() + " has no default"));
    }

    @SuppressWarnings("unchecked") // Each value was read by its own setting's type.
    public <T> Optional<T> find(Setting<T> setting) {
        return Optional.ofNullable((T) parsed.get(setting));
    }

    /** An exception to throw, which names the setting and where it was given. */
    public ConfigException error(Setting<?> setting, String problem) {
        return new Section(values, "").error(setting.key(), problem);
    }

    /** A secret that is given either as text or in a file, less the white space around it. */
    public Optional<String> secret(Setting<String> text, Setting<Path> file) {
        if (find(text).isPresent() && find(file).isPresent()) {
            throw error(text, "set either this or " + file.key() + ", not both");
        }
        return find(text).map(String::strip).or(() -> find(file).map(path -> readSecret(file, path)));
    }

    /** Everything that is set, defaults and plugins' keys included, ordered by key. */
    public List<Entry> entries() {
        Map<String, Boolean> secrets = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        Keys.all().forEach(setting -> secrets.put(setting.key(), setting.secret()));
        List<Entry> entries = new ArrayList<>();
        values.startingWith("").forEach((key, value) -> {
            boolean secret = secrets.getOrDefault(key, SECRET_NAME.matcher(key).find());
            entries.add(new Entry(key, secret ? "(hidden)" : value.text(), value.origin()));
        });
        return entries;
    }

    private String readSecret(Setting<Path> setting, Path path) {
        String secret;
        try {
            secret = TextFiles.read(path).strip();
        } catch (IOException e) {
            throw error(setting, String.valueOf(e.getMessage()));
        }
        if (secret.isEmpty()) {
            throw error(setting, path + " is empty");
        }
        return secret;
    }
}
