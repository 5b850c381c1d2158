package io.skipcast.broker.internal.io.link;

import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.TrustOptions;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a broker's links.
 *
 * @param maxFrameBytes the largest frame that is sent or read
 * @param queueBytes how much may wait to be written to one connection; a larger frame goes only when nothing waits
 * @param silenceMillis how long a connection may be silent, or take over its handshake
 */
public record LinkOptions(
        String bind,
        int port,
        ClusterSecret secret,
        @Nullable Tls tls,
        int maxFrameBytes,
        long queueBytes,
        int silenceMillis) {
    /** Mutual TLS. Each side must show a certificate that the other trusts; the secret, not a host name, says who is a broker. */
    public record Tls(KeyCertOptions identity, TrustOptions trust) {}

    public LinkOptions(String bind, int port, ClusterSecret secret, @Nullable Tls tls) {
        this(bind, port, secret, tls, 64 << 20, 32L << 20, 3_000);
    }

    public LinkOptions withMaxFrameBytes(int bytes) {
        return new LinkOptions(bind, port, secret, tls, bytes, queueBytes, silenceMillis);
    }
}
