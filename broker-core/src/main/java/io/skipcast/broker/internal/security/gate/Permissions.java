package io.skipcast.broker.internal.security.gate;

import io.skipcast.node.model.Filter;

/**
 * What one connection may do. It is asked on the connection's event loop and the node's, and must not block. The
 * connection remembers the answer for its last topic until the transport hears that permissions have changed.
 */
public interface Permissions {
    Permissions ALL = new Permissions() {
        @Override
        public boolean mayPublish(String topic) {
            return true;
        }

        @Override
        public boolean maySubscribe(Filter filter) {
            return true;
        }
    };

    /** Also asked of the will's topic, at CONNECT and whenever permissions change. */
    boolean mayPublish(String topic);

    boolean maySubscribe(Filter filter);

    /** Whether the credentials that let the client in no longer would, which ends its connection. */
    default boolean revoked() {
        return false;
    }

    /** While false, {@link #mayReceive} is never asked. */
    default boolean restrictsReceiving() {
        return false;
    }

    default boolean mayReceive(String topic) {
        return true;
    }
}
