package io.skipcast.broker.internal.wire;

/** An immutable value that encodes itself. */
@FunctionalInterface
public interface Writable {
    void writeTo(WireWriter out);
}
