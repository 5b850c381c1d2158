package io.skipcast.broker.internal.auth;

import io.skipcast.node.model.Topics;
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

    private final Map<String, Rights> byUser = new HashMap<>();
    private final List<Rule> patterns;

    /** The patterns, where they read the same for every client. */
    private final @Nullable Rights common;

    private AclFile(Map<String, List<Rule>> rules, List<Rule> patterns) {
        rules.forEach((user, own) -> byUser.put(user, Rights.of(own)));
        this.patterns = patterns;
        this.common = patterns.stream().anyMatch(Rule::personal) ? null : Rights.of(patterns);
    }

    /** Throws an {@link IllegalArgumentException} that names the line. */
    static AclFile parse(String text) {
        Map<String, List<Rule>> rules = new HashMap<>();
        List<Rule> patterns = new ArrayList<>();
        AtomicReference<String> user = new AtomicReference<>(ANONYMOUS);
        Lines.forEachEntry(text, line -> {
            String[] words = line.split("\\s+", 2);
            switch (words.length == 2 ? words[0].toLowerCase(Locale.ROOT) : "") {
                case "user" -> user.set(words[1]);
                case "topic" ->
                    rules.computeIfAbsent(user.get(), name -> new ArrayList<>()).add(Rule.parse(words[1]));
                case "pattern" -> patterns.add(Rule.parse(words[1]));
                default ->
                    throw new IllegalArgumentException(
                            "expected 'user NAME', 'topic [ACCESS] FILTER' or 'pattern [ACCESS] FILTER'");
            }
        });
        return new AclFile(rules, patterns);
    }

    /** The user is empty for an anonymous client. */
    Rights rightsOf(String clientId, String user) {
        Rights own = byUser.getOrDefault(user, Rights.NONE);
        if (patterns.isEmpty() || Topics.hasWildcard(clientId) || Topics.hasWildcard(user)) {
            return own;
        }
        return own.orElse(
                common != null
                        ? common
                        : Rights.of(patterns.stream()
                                .flatMap(pattern -> pattern.forClient(clientId, user).stream())
                                .toList()));
    }
}
