package io.skipcast.broker.internal.mqtt.transport;

import org.jspecify.annotations.Nullable;

/**
 * A port that clients connect to.
 *
 * @param port 0 for any free one
 * @param proxyProtocol whether every connection must start with a PROXY header, version 1 or 2
 */
public record Listener(String host, int port, @Nullable Tls tls, boolean proxyProtocol) {
    public static Listener plain(String host, int port) {
        return new Listener(host, port, null, false);
    }
}
