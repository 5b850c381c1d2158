package io.skipcast.node.codec;

/** An immutable value that encodes itself. */
@FunctionalInterface
public interface Writable {
    void writeTo(WireWriter out);
}
