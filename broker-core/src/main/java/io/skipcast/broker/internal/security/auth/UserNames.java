package io.skipcast.broker.internal.security.auth;

import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Setting;
import io.skipcast.broker.internal.config.Settings;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps apart the user names of different sources, since a name is the key to rights and sessions. The password file
 * owns the names that it lists, and a source with a prefix owns the names that start with it. The remaining names go
 * to the one source that has no prefix.
 */
final class UserNames {
    enum Source {
        TOKEN,
        CERTIFICATE,
        PLUGIN
    }

    private final @Nullable Supplier<PasswordFile> passwords;
    private final boolean shared;
    private final Map<Source, String> prefixes = new EnumMap<>(Source.class);

    UserNames(Settings settings, Set<Source> inUse, @Nullable Supplier<PasswordFile> passwords) {
        this.passwords = passwords;
        shared = settings.get(Keys.SHARED_USER_NAMES);
        for (Source source : inUse) {
            prefixes.put(
                    source,
                    source == Source.PLUGIN
                            ? ""
                            : settings.find(prefixSetting(source)).orElse(""));
        }
        prefixes.forEach((first, prefix) -> prefixes.forEach((second, other) -> {
            if (!shared && first.compareTo(second) < 0 && overlap(prefix, other)) {
                throw settings.error(
                        prefixSetting(first),
                        "a " + word(first) + " and a " + word(second)
                                + " could name the same user; give the first a prefix of its own here, or set auth.shared-user-names to true if they should");
            }
        }));
    }

    String userOf(Source source, String name) {
        return prefixes.getOrDefault(source, "") + name;
    }

    /** Whether a user that this source gave belongs to another. The answer changes with the password file. */
    boolean isTaken(Source source, String user) {
        if (shared || user.isEmpty()) {
            return false;
        }
        return (passwords != null && passwords.get().hashOf(user) != null)
                || prefixes.entrySet().stream()
                        .anyMatch(other -> other.getKey() != source
                                && !other.getValue().isEmpty()
                                && user.startsWith(other.getValue()));
    }

    static String whyTaken(Source source, String user) {
        return "a " + word(source) + " gave the user " + user
                + ", who belongs to another source of names; see auth.shared-user-names";
    }

    private static boolean overlap(String first, String second) {
        return first.isEmpty() == second.isEmpty() && (first.startsWith(second) || second.startsWith(first));
    }

    private static Setting<String> prefixSetting(Source source) {
        return source == Source.TOKEN ? Keys.JWT_USER_PREFIX : Keys.CERTIFICATE_PREFIX;
    }

    private static String word(Source source) {
        return source.name().toLowerCase(Locale.ROOT);
    }
}
