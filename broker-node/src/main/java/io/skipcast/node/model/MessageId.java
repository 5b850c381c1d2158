package io.skipcast.node.model;

/** The broker where a message was published, and its place among that broker's messages. */
public record MessageId(long origin, long sequence) {}
