package io.skipcast.broker.internal.mqtt.transport;

import io.vertx.core.http.ClientAuth;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.ServerSSLOptions;
import io.vertx.core.net.TrustOptions;
import org.jspecify.annotations.Nullable;

/**
 * A listener's TLS settings, read from their files and checked.
 *
 * @param identity the broker's certificate chain and private key
 * @param clientAuthorities the certificates that sign clients' certificates, or null to ask clients for none
 */
public record Tls(KeyCertOptions identity, @Nullable TrustOptions clientAuthorities, boolean requireClientCertificate) {
    public ServerSSLOptions applyTo(ServerSSLOptions options) {
        options.setKeyCertOptions(identity);
        if (clientAuthorities != null) {
            options.setTrustOptions(clientAuthorities);
            options.setClientAuth(requireClientCertificate ? ClientAuth.REQUIRED : ClientAuth.REQUEST);
        }
        return options;
    }
}
