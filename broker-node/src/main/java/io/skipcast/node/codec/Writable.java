package io.skipcast.node.codec;

import io.skipcast.wire.WireWriter;

/** An immutable value that encodes itself. */
@FunctionalInterface
public interface Writable {
    void writeTo(WireWriter out);
}
