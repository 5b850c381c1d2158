package io.skipcast.node.storage.plan;

import java.util.List;

/**
 * The shards of a cluster, as of a view that became active. Every member stores it with that view. It says which shards
 * must exist, and that a copy has all acknowledged writes only if its epoch is at least {@code view}.
 *
 * @param retainedGeneration changes whenever retained messages may have been lost
 * @param retired the last shards to have been emptied or renamed, whose copies are of no more use
 */
public record ShardTable(long clusterId, long view, long retainedGeneration, List<Row> rows, List<Retired> retired) {
    /** {@code holders} are the names of the owner and the standbys. */
    public record Row(long shardId, int slot, List<String> holders) {}

    /** A copy of a later epoch holds writes that the cluster has not seen. */
    public record Retired(long shardId, long epoch) {}
}
