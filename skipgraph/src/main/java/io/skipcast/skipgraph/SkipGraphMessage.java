package io.skipcast.skipgraph;

/** What one broker's graph says to another's. It is opaque to the transport, which uses {@link SkipGraphCodec}. */
public sealed interface SkipGraphMessage
        permits Messages.Link, Messages.Linked, Messages.Unlink, Messages.Unlinked, Messages.Scan, Messages.Answer {}
