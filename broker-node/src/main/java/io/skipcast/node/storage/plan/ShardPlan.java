package io.skipcast.node.storage.plan;

import io.skipcast.node.membership.Member;
import io.skipcast.node.storage.log.Manifest;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;

/**
 * Who holds each shard in a view.
 *
 * @param strays retained messages outside their slot's shard, which their owners move there before the view serves
 * @param lost the shards of which no member has a copy with every acknowledged write
 * @param absent the brokers that had such a copy, and may yet come back
 */
public record ShardPlan(
        ShardTable table,
        List<Assignment> assignments,
        List<Assignment> strays,
        List<ShardTable.Row> lost,
        SortedSet<String> absent) {
    /**
     * @param source what the owner's copy is called so far, or empty for a new shard
     * @param upToDate the standbys whose copies had every acknowledged write, and so must not fall behind
     */
    public record Assignment(
            Manifest.Identity identity,
            Optional<Manifest.Identity> source,
            ShardPlacement.Holders holders,
            Set<Member> upToDate) {}
}
