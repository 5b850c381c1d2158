package io.skipcast.broker.internal.security.auth;

import io.skipcast.broker.TopicLevel;
import io.skipcast.node.model.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The rules that a token carries, in EMQX's form. Their order does not matter, since a denial always wins. */
record AclClaim(List<Rule> rules) {
    static final AclClaim EMPTY = new AclClaim(List.of());

    private static final Set<String> FIELDS = Set.of("permission", "action", "topic");
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{(username|clientid)}");

    record Rule(boolean allows, boolean reading, boolean writing, String filter) {}

    /** What it does not understand throws an {@link IllegalArgumentException}, since that may be a restriction. */
    static AclClaim parse(Object claim) {
        if (!(claim instanceof List<?> entries)) {
            throw new IllegalArgumentException("expected a list of rules");
        }
        List<Rule> rules = new ArrayList<>();
        for (Object entry : entries) {
            try {
                rules.add(rule(entry));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("rule " + (rules.size() + 1) + ": " + e.getMessage(), e);
            }
        }
        return new AclClaim(rules);
    }

    TokenRights rightsOf(String clientId, String user) {
        Function<Predicate<Rule>, FilterSet> filters =
                wanted -> FilterSet.of(rules.stream().filter(wanted).map(rule -> fill(rule.filter, clientId, user)));
        return new TokenRights(
                filters.apply(rule -> !rule.allows && rule.reading),
                filters.apply(rule -> !rule.allows && rule.writing),
                new TopicRights(
                        FilterSet.EMPTY,
                        filters.apply(rule -> rule.allows && rule.reading),
                        filters.apply(rule -> rule.allows && rule.writing),
                        null));
    }

    private static Rule rule(Object entry) {
        if (!(entry instanceof Map<?, ?> fields) || !FIELDS.equals(fields.keySet())) {
            throw new IllegalArgumentException("expected the fields permission, action and topic, and no others");
        }
        if (!(fields.get("topic") instanceof String filter)) {
            throw new IllegalArgumentException("the topic is not text");
        }
        String sample = fill(EntryLines.requireVisible(filter), "client", "user");
        if (sample.startsWith("eq ") || sample.contains("${")) {
            throw new IllegalArgumentException(
                    "a topic takes ${username} and ${clientid}, no other placeholder, and no eq");
        }
        String problem = Topics.filterProblem(sample);
        if (problem != null) {
            throw new IllegalArgumentException(problem);
        }
        String action = oneOf(fields, "action", "publish", "subscribe", "all");
        boolean allows = oneOf(fields, "permission", "allow", "deny").equals("allow");
        return new Rule(allows, !action.equals("publish"), !action.equals("subscribe"), filter);
    }

    private static String oneOf(Map<?, ?> fields, String name, String... words) {
        if (fields.get(name) instanceof String word && List.of(words).contains(word)) {
            return word;
        }
        throw new IllegalArgumentException("the " + name + " must be one of " + String.join(", ", words));
    }

    private static String fill(String filter, String clientId, String user) {
        return PLACEHOLDER
                .matcher(filter)
                .replaceAll(found -> Matcher.quoteReplacement(
                        TopicLevel.encode(found.group(1).equals("clientid") ? clientId : user)));
    }
}
