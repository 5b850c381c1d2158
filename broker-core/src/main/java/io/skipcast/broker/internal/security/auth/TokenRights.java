package io.skipcast.broker.internal.security.auth;

import io.skipcast.node.model.Filter;

/** What an {@link AclClaim} means for one client. Its denials come before the ACL file, and its grants after it. */
record TokenRights(FilterSet unreadable, FilterSet unwritable, TopicRights granted) {
    static final TokenRights NONE = new TokenRights(FilterSet.EMPTY, FilterSet.EMPTY, TopicRights.NONE);

    boolean denies(Filter filter) {
        return filter.shared() ? unreadable.overlaps(filter.pattern()) : unreadable.covers(filter.pattern());
    }
}
