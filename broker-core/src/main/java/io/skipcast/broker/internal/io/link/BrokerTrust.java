package io.skipcast.broker.internal.io.link;

import io.vertx.core.Vertx;
import io.vertx.core.net.TrustOptions;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.X509TrustManager;

/** Takes a server's certificate from a broker that dials, since public authorities issue none for clients. */
final class BrokerTrust implements X509TrustManager {
    private final X509TrustManager authorities;

    BrokerTrust(Vertx vertx, TrustOptions trust) {
        try {
            authorities = (X509TrustManager) trust.getTrustManagerFactory(vertx).getTrustManagers()[0];
        } catch (Exception e) {
            throw new IllegalArgumentException("cluster.tls-ca-file does not load: " + e.getMessage(), e);
        }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        // This is the JDK's name for TLS 1.3, where a server needs only to be able to sign.
        authorities.checkServerTrusted(chain, "UNKNOWN");
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        authorities.checkServerTrusted(chain, authType);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return authorities.getAcceptedIssuers();
    }
}
