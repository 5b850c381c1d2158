package io.skipcast.broker.internal.transport;

import io.vertx.core.http.ClientAuth;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.PfxOptions;
import io.vertx.core.net.ServerSSLOptions;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A listener's TLS settings.
 *
 * @param clientCaFile the PEM certificates that sign clients' certificates, or null to ask clients for none
 */
public record Tls(Identity identity, @Nullable Path clientCaFile, boolean requireClientCertificate) {
    /** The broker's certificate chain and private key. */
    public sealed interface Identity {}

    public record Pem(Path certificateFile, Path keyFile) implements Identity {}

    public record Pkcs12(Path file, String password) implements Identity {
        @Override
        public String toString() {
            return "Pkcs12[" + file + "]";
        }
    }

    public Tls {
        if (requireClientCertificate && clientCaFile == null) {
            throw new IllegalArgumentException("requiring client certificates needs the CA file that signs them");
        }
    }

    /** Fills in Vert.x's options, which read the files when they are used. */
    public ServerSSLOptions applyTo(ServerSSLOptions options) {
        options.setKeyCertOptions(keyAndCertificate());
        if (clientCaFile != null) {
            options.setTrustOptions(new PemTrustOptions().addCertPath(absolute(clientCaFile)));
            options.setClientAuth(requireClientCertificate ? ClientAuth.REQUIRED : ClientAuth.REQUEST);
        }
        return options;
    }

    private KeyCertOptions keyAndCertificate() {
        if (identity instanceof Pem pem) {
            return new PemKeyCertOptions()
                    .setCertPath(absolute(pem.certificateFile))
                    .setKeyPath(absolute(pem.keyFile));
        }
        Pkcs12 store = (Pkcs12) identity;
        return new PfxOptions().setPath(absolute(store.file)).setPassword(store.password);
    }

    private static String absolute(Path file) {
        return file.toAbsolutePath().toString();
    }
}
