package io.skipcast.broker.internal.security.gate;

import io.skipcast.node.model.InternalMessage;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import org.jspecify.annotations.Nullable;

/**
 * What a client shows when it connects.
 *
 * @param clientId its own, or the one that the broker assigned
 * @param certificate the client's certificate, which TLS has already verified
 * @param address the client's address, as the PROXY protocol gives it where that is on
 * @param protocolLevel 3 for MQTT 3.1, 4 for 3.1.1, or 5
 */
public record ConnectAttempt(
        String clientId,
        @Nullable String user,
        byte @Nullable [] password,
        @Nullable X509Certificate certificate,
        InetSocketAddress address,
        int protocolLevel,
        @Nullable InternalMessage will) {
    private static final int FIXED_BYTES = 512;

    /** An estimate of its memory while it waits for its check. */
    public int weight() {
        return FIXED_BYTES
                + clientId.length()
                + (user == null ? 0 : user.length())
                + (password == null ? 0 : password.length)
                + (will == null ? 0 : will.weight());
    }
}
