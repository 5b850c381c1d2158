package io.skipcast.node.rpc;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A protocol's state, made afresh for each view. */
public final class ViewLocal<T> {
    private final Peers peers;
    private final Supplier<T> initial;
    private @Nullable ViewScope scope;
    private @Nullable T value;

    public ViewLocal(Peers peers, Supplier<T> initial) {
        this.peers = peers;
        this.initial = initial;
    }

    public T get() {
        if (value == null || scope != peers.view()) {
            scope = peers.view();
            value = initial.get();
        }
        return value;
    }

    public void set(T next) {
        scope = peers.view();
        value = next;
    }
}
