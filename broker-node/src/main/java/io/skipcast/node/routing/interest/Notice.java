package io.skipcast.node.routing.interest;

import java.util.List;

/** Tells the publishers whose caches it affects that a broker has added or removed subscriber keys. */
record Notice(long view, long broker, List<Interest> added, List<Interest> removed) {}
