package io.skipcast.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.TrustManagerFactory;

/** Reads certificates to trust. */
final class Pem {
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----([^-]*)-----END CERTIFICATE-----");

    private Pem() {}

    static TrustManagerFactory trust(Path file) {
        try {
            // Without its zero bytes, UTF-16 reads as ASCII.
            Matcher blocks =
                    CERTIFICATE.matcher(Files.readString(file, ISO_8859_1).replace("\0", ""));
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            while (blocks.find()) {
                ByteArrayInputStream der =
                        new ByteArrayInputStream(Base64.getMimeDecoder().decode(blocks.group(1)));
                store.setCertificateEntry(
                        "ca-" + store.size(),
                        CertificateFactory.getInstance("X.509").generateCertificate(der));
            }
            if (store.size() == 0) {
                throw new IllegalArgumentException(file + " holds no PEM certificate");
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            return trust;
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalArgumentException("cannot read certificates from " + file + ": " + e, e);
        }
    }
}
