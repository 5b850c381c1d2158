package io.skipcast.broker.internal.security.auth;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Mosquitto's ACL file. As there, a user's own rules decide first, then the patterns, and the rest is denied. */
final class AclFile {
    private static final String ANONYMOUS = "";

    private final Map<String, TopicRights> byUser = new HashMap<>();
    private final List<AclRule> patterns;

    /** The patterns, where they read the same for every client. */
    private final @Nullable TopicRights common;

    private AclFile(Map<String, List<AclRule>> rules, List<AclRule> patterns) {
        rules.forEach((user, own) -> byUser.put(user, TopicRights.of(own)));
        this.patterns = patterns;
        this.common = patterns.stream().anyMatch(AclRule::personal) ? null : TopicRights.of(patterns);
    }

    /** Throws an {@link IllegalArgumentException} that names the line. */
    static AclFile parse(String text) {
        Map<String, List<AclRule>> rules = new HashMap<>();
        List<AclRule> patterns = new ArrayList<>();
        AtomicReference<String> user = new AtomicReference<>(ANONYMOUS);
        EntryLines.forEachEntry(text, line -> {
            String[] words = line.split("\\s+", 2);
            switch (words.length == 2 ? words[0].toLowerCase(Locale.ROOT) : "") {
                case "user" -> user.set(words[1]);
                case "topic" ->
                    rules.computeIfAbsent(user.get(), name -> new ArrayList<>()).add(AclRule.parse(words[1]));
                case "pattern" -> patterns.add(AclRule.parse(words[1]));
                default ->
                    throw new IllegalArgumentException(
                            "expected 'user NAME', 'topic [ACCESS] FILTER' or 'pattern [ACCESS] FILTER'");
            }
        });
        return new AclFile(rules, patterns);
    }

    /** The user is empty for an anonymous client. */
    TopicRights rightsOf(String clientId, String user) {
        TopicRights own = byUser.getOrDefault(user, TopicRights.NONE);
        if (patterns.isEmpty()) {
            return own;
        }
        return own.orElse(
                common != null
                        ? common
                        : TopicRights.of(patterns.stream()
                                .flatMap(pattern -> pattern.forClient(clientId, user).stream())
                                .toList()));
    }
}
