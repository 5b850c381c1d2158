package io.skipcast.node.storage.log;

/** Bytes for one of a shard's files. The owner and its standbys apply the same writes, in the same order. */
public record FileWrite(String file, long offset, byte[] bytes) {}
