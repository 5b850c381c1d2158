package io.skipcast.broker.plugin;

import java.security.cert.X509Certificate;
import java.util.Optional;

/** What a client presents when it connects. */
public interface Credentials {
    String clientId();

    Optional<String> username();

    Optional<byte[]> password();

    /** The client's certificate, which TLS has already verified against {@code tls.client-ca-file}. */
    Optional<X509Certificate> certificate();

    /** The {@code host:port} that it connects from. */
    String address();
}
