package io.skipcast.broker.internal.security.auth;

import io.skipcast.broker.TopicLevel;
import io.skipcast.node.model.Topics;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One {@code topic} or {@code pattern} line of an ACL file. */
record AclRule(Access access, String filter) {
    private static final Pattern PLACEHOLDER = Pattern.compile("%[cu]");

    enum Access {
        READ,
        WRITE,
        READWRITE,
        DENY
    }

    /** Reads what follows the line's first word: {@code [access] filter}. */
    static AclRule parse(String text) {
        String[] words = text.split("\\s+", 2);
        String filter = words[words.length - 1];
        String problem = Topics.filterProblem(filter);
        if (problem != null) {
            throw new IllegalArgumentException(problem);
        }
        return new AclRule(words.length == 1 ? Access.READWRITE : access(words[0]), filter);
    }

    boolean personal() {
        return filter.contains("%c") || filter.contains("%u");
    }

    /** This pattern for one client, or empty where it names the user and there is none. */
    Optional<AclRule> forClient(String clientId, String user) {
        if (filter.contains("%u") && user.isEmpty()) {
            return Optional.empty();
        }
        String filled = PLACEHOLDER
                .matcher(filter)
                .replaceAll(found ->
                        Matcher.quoteReplacement(TopicLevel.encode(found.group().equals("%c") ? clientId : user)));
        return Optional.of(new AclRule(access, filled));
    }

    private static Access access(String word) {
        return Stream.of(Access.values())
                .filter(access -> access.name().equalsIgnoreCase(word))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "expected read, write, readwrite or deny before the topic, not '" + word + "'"));
    }
}
