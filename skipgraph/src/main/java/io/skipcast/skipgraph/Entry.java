package io.skipcast.skipgraph;

/** A key, and a broker that holds it. */
public record Entry(Key key, long owner) {}
