package io.skipcast.node.membership;

/**
 * What a data directory says of the last view that it took part in.
 *
 * @param memberId the id under which it did
 */
public record StoredView(long clusterId, ViewRecord viewRecord, long memberId) {}
