package io.skipcast.broker.internal.auth;

import io.skipcast.node.model.Filter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What some rules allow together. A denial among them beats their grants, and what they leave open goes to the next. */
record Rights(
        FilterSet denied,
        FilterSet readable,
        FilterSet writable,
        @Nullable Rights next) {
    static final Rights NONE = of(List.of());

    static Rights of(List<Rule> rules) {
        return new Rights(
                filters(rules, Rule.Access.DENY),
                filters(rules, Rule.Access.READ, Rule.Access.READWRITE),
                filters(rules, Rule.Access.WRITE, Rule.Access.READWRITE),
                null);
    }

    Rights orElse(Rights fallback) {
        return new Rights(denied, readable, writable, fallback);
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

    private static FilterSet filters(List<Rule> rules, Rule.Access... kinds) {
        List<Rule.Access> wanted = List.of(kinds);
        return FilterSet.of(
                rules.stream().filter(rule -> wanted.contains(rule.access())).map(Rule::filter));
    }
}
