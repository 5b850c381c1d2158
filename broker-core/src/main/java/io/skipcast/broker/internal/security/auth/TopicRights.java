package io.skipcast.broker.internal.security.auth;

import io.skipcast.node.model.Filter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What some rules allow together. A denial among them beats their grants, and what they leave open goes to the next. */
record TopicRights(
        FilterSet denied,
        FilterSet readable,
        FilterSet writable,
        @Nullable TopicRights next) {
    static final TopicRights NONE = of(List.of());

    static TopicRights of(List<AclRule> rules) {
        return new TopicRights(
                filters(rules, AclRule.Access.DENY),
                filters(rules, AclRule.Access.READ, AclRule.Access.READWRITE),
                filters(rules, AclRule.Access.WRITE, AclRule.Access.READWRITE),
                null);
    }

    TopicRights orElse(TopicRights fallback) {
        return new TopicRights(denied, readable, writable, next == null ? fallback : next.orElse(fallback));
    }

    /** Whether a denial decides, so that no fallback could grant it. */
    boolean deniesReading(String topic) {
        return denied.matches(topic) || (!readable.matches(topic) && next != null && next.deniesReading(topic));
    }

    boolean deniesWriting(String topic) {
        return denied.matches(topic) || (!writable.matches(topic) && next != null && next.deniesWriting(topic));
    }

    boolean mayRead(String topic) {
        return !denied.matches(topic) && (readable.matches(topic) || (next != null && next.mayRead(topic)));
    }

    boolean mayWrite(String topic) {
        return !denied.matches(topic) && (writable.matches(topic) || (next != null && next.mayWrite(topic)));
    }

    /** A member of a group must be able to read all that it matches, or it would swallow the others' messages. */
    boolean maySubscribe(Filter filter) {
        return filter.shared() ? mayReadAll(filter.pattern()) : mayReadSome(filter.pattern());
    }

    private boolean mayReadSome(String filter) {
        return !denied.covers(filter) && (readable.overlaps(filter) || (next != null && next.mayReadSome(filter)));
    }

    private boolean mayReadAll(String filter) {
        return !denied.overlaps(filter) && (readable.covers(filter) || (next != null && next.mayReadAll(filter)));
    }

    private static FilterSet filters(List<AclRule> rules, AclRule.Access... kinds) {
        List<AclRule.Access> wanted = List.of(kinds);
        return FilterSet.of(
                rules.stream().filter(rule -> wanted.contains(rule.access())).map(AclRule::filter));
    }
}
