package io.skipcast.registry;

import io.skipcast.broker.ConfigSection;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** Whom the broker trusts as the registry, and the certificate that it shows there. */
final class RegistryTls {
    private static final String CA_FILE = "ca-file";
    private static final String KEYSTORE_FILE = "keystore-file";

    private RegistryTls() {}

    static SSLContext read(ConfigSection section, List<String> urls) {
        Path caFile = section.path(CA_FILE).orElse(null);
        Path keystoreFile = section.path(KEYSTORE_FILE).orElse(null);
        char[] password = section.text("keystore-password").orElse("").toCharArray();
        boolean custom = caFile != null || keystoreFile != null;
        if (custom && urls.stream().anyMatch(url -> url.regionMatches(true, 0, "http:", 0, 5))) {
            throw section.error("url", "expected https, since ca-file or keystore-file is set");
        }
        try {
            if (!custom) {
                return SSLContext.getDefault();
            }
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    keystoreFile == null ? null : keys(section, keystoreFile, password),
                    caFile == null ? null : trust(section, caFile),
                    null);
            return context;
        } catch (GeneralSecurityException e) {
            throw section.error("url", "this JVM cannot set up TLS: " + e);
        }
    }

    private static KeyManager[] keys(ConfigSection section, Path file, char[] password) {
        try (InputStream in = Files.newInputStream(file)) {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(in, password);
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, password);
            return keys.getKeyManagers();
        } catch (IOException | GeneralSecurityException e) {
            throw section.error(KEYSTORE_FILE, "cannot be opened as PKCS#12 with keystore-password: " + e);
        }
    }

    private static TrustManager[] trust(ConfigSection section, Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                store.setCertificateEntry("ca" + store.size(), certificate);
            }
            if (store.size() == 0) {
                throw section.error(CA_FILE, file + " holds no certificate");
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            return trust.getTrustManagers();
        } catch (IOException | GeneralSecurityException e) {
            throw section.error(CA_FILE, "cannot be read as PEM certificates: " + e);
        }
    }
}
