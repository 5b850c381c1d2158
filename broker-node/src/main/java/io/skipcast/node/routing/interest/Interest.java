package io.skipcast.node.routing.interest;

import io.skipcast.node.model.Filter;

/**
 * What a subscriber key says: that a broker wants a filter. For a shared subscription a second key, with
 * {@code online} set, says that a member of the group is connected there.
 */
public record Interest(Filter filter, boolean online) {
    public static Interest in(Filter filter) {
        return new Interest(filter, false);
    }
}
