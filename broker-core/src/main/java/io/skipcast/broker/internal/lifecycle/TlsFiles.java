package io.skipcast.broker.internal.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.ssl.SslContextBuilder;
import io.skipcast.broker.ConfigException;
import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Setting;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.config.TextFiles;
import io.skipcast.broker.internal.mqtt.transport.Tls;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.PfxOptions;
import io.vertx.core.net.TrustOptions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.UnrecoverableKeyException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECKey;
import java.security.interfaces.RSAKey;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.X509KeyManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the files that the {@code tls} settings name. Each usual mistake is an error that names its setting. */
public final class TlsFiles {
    private static final Logger LOG = LoggerFactory.getLogger(TlsFiles.class);
    private static final List<Setting<Path>> CLIENT_FILES =
            List.of(Keys.TLS_CERTIFICATE, Keys.TLS_KEY, Keys.TLS_KEYSTORE, Keys.TLS_CLIENT_CA);
    private static final String BEGIN_CERTIFICATE = "-----BEGIN CERTIFICATE-----";

    private final Settings settings;

    private TlsFiles(Settings settings) {
        this.settings = settings;
    }

    /** The TLS settings, or null where nothing uses them. */
    static @Nullable Tls read(Settings settings) {
        Setting<?> user = Stream.<Setting<?>>of(Keys.MQTT_TLS_PORT, Keys.WEBSOCKET_TLS_PORT, Keys.LINK_CA)
                .filter(setting -> settings.find(setting).isPresent())
                .findFirst()
                .orElse(settings.get(Keys.ADMIN_TLS) ? Keys.ADMIN_TLS : null);
        if (user == null) {
            for (Setting<Path> file : CLIENT_FILES) {
                if (settings.find(file).isPresent()) {
                    throw settings.error(file, "no port uses TLS; set mqtt.tls-port, websocket.tls-port or admin.tls");
                }
            }
            return null;
        }
        TrustOptions clientAuthorities = authorities(settings, Keys.TLS_CLIENT_CA);
        if (clientAuthorities == null && settings.get(Keys.TLS_REQUIRE_CLIENT)) {
            throw settings.error(Keys.TLS_REQUIRE_CLIENT, "it needs tls.client-ca-file");
        }
        return new Tls(new TlsFiles(settings).identity(user), clientAuthorities, settings.get(Keys.TLS_REQUIRE_CLIENT));
    }

    /** The admin port's certificate and key. It gives the same object until a file changes, and throws once for each bad change. */
    public static Supplier<KeyManagerFactory> adminKeys(Settings settings) {
        TlsFiles files = new TlsFiles(settings);
        AtomicReference<List<String>> loaded = new AtomicReference<>(stamp(settings));
        AtomicReference<KeyManagerFactory> keys = new AtomicReference<>(files.keyManagers());
        return () -> {
            List<String> now = stamp(settings);
            if (!now.equals(loaded.getAndSet(now))) {
                keys.set(files.keyManagers());
            }
            return Objects.requireNonNull(keys.get());
        };
    }

    /** The certificates in the file that this setting names, or null if it names none. */
    static @Nullable TrustOptions authorities(Settings settings, Setting<Path> setting) {
        return settings.find(setting).isEmpty()
                ? null
                : new PemTrustOptions().addCertValue(Buffer.buffer(new TlsFiles(settings).certificatesPem(setting)));
    }

    /** A value that changes when one of the listeners' files does. */
    static List<String> stamp(Settings settings) {
        return CLIENT_FILES.stream()
                .flatMap(setting -> settings.find(setting).stream())
                .map(TextFiles::stamp)
                .toList();
    }

    private KeyManagerFactory keyManagers() {
        KeyCertOptions identity = identity(Keys.ADMIN_TLS);
        try {
            return identity.getKeyManagerFactory(null);
        } catch (Exception e) {
            throw settings.error(Keys.ADMIN_TLS, "the broker's key does not load (" + e.getMessage() + ")");
        }
    }

    private KeyCertOptions identity(Setting<?> user) {
        boolean certificate = settings.find(Keys.TLS_CERTIFICATE).isPresent();
        boolean key = settings.find(Keys.TLS_KEY).isPresent();
        boolean keystore = settings.find(Keys.TLS_KEYSTORE).isPresent();
        if (keystore == certificate || certificate != key) {
            throw settings.error(user, "it needs either tls.certificate-file and tls.key-file, or tls.keystore-file");
        }
        return keystore ? fromKeystore() : fromPem();
    }

    private KeyCertOptions fromPem() {
        String chain = certificatesPem(Keys.TLS_CERTIFICATE);
        String key = text(Keys.TLS_KEY);
        if (!key.contains("PRIVATE KEY-----")) {
            throw error(
                    Keys.TLS_KEY,
                    key.contains(BEGIN_CERTIFICATE)
                            ? "holds a certificate, and no private key"
                            : "holds no private key in PEM");
        }
        if (key.contains("ENCRYPTED")) {
            throw error(
                    Keys.TLS_KEY,
                    "is protected by a passphrase; remove that with openssl pkey, or use tls.keystore-file");
        }
        PemKeyCertOptions pem =
                new PemKeyCertOptions().setCertValue(Buffer.buffer(chain)).setKeyValue(Buffer.buffer(key));
        KeyManager[] managers;
        try {
            managers = pem.getKeyManagerFactory(null).getKeyManagers();
        } catch (Exception e) {
            throw error(
                    Keys.TLS_KEY,
                    "does not load as the key of the first certificate in " + settings.get(Keys.TLS_CERTIFICATE)
                            + ", which must have the broker's own certificate first (" + e.getMessage() + ")");
        }
        requirePair((X509KeyManager) managers[0], Keys.TLS_KEY);
        return pem;
    }

    private KeyCertOptions fromKeystore() {
        String password = settings.find(Keys.TLS_KEYSTORE_PASSWORD).orElse("");
        try {
            Buffer bytes = Buffer.buffer(Files.readAllBytes(settings.get(Keys.TLS_KEYSTORE)));
            PfxOptions store = new PfxOptions().setValue(bytes).setPassword(password);
            requirePair((X509KeyManager) store.getKeyManagerFactory(null).getKeyManagers()[0], Keys.TLS_KEYSTORE);
            return store;
        } catch (ConfigException e) {
            throw e;
        } catch (FileSystemException e) {
            throw error(Keys.TLS_KEYSTORE, "is not a file that can be read");
        } catch (Exception e) {
            throw error(
                    Keys.TLS_KEYSTORE,
                    e.getCause() instanceof UnrecoverableKeyException
                            ? "does not open with tls.keystore-password"
                            : "is not a PKCS#12 file (" + e.getMessage() + ")");
        }
    }

    /** TLS takes a key and a certificate that do not belong together, and then fails every handshake. */
    private void requirePair(X509KeyManager manager, Setting<Path> setting) {
        List<String> aliases = Stream.of("RSA", "EC", "EdDSA", "RSASSA-PSS")
                .flatMap(kind -> Stream.ofNullable(manager.getServerAliases(kind, null)))
                .flatMap(Stream::of)
                .toList();
        if (aliases.isEmpty()) {
            throw error(setting, "holds no private key with its certificate");
        }
        for (String alias : aliases) {
            X509Certificate certificate = manager.getCertificateChain(alias)[0];
            if (!arePair(manager.getPrivateKey(alias), certificate.getPublicKey())) {
                throw error(
                        setting,
                        "does not match the certificate of " + certificate.getSubjectX500Principal()
                                + "; replace both together, and put the broker's own certificate first in its chain");
            }
            try {
                certificate.checkValidity();
            } catch (CertificateException e) {
                LOG.warn(
                        "Clients will refuse the certificate of {}, which is valid from {} to {}",
                        certificate.getSubjectX500Principal(),
                        certificate.getNotBefore().toInstant(),
                        certificate.getNotAfter().toInstant());
            }
        }
    }

    private static boolean arePair(PrivateKey secret, PublicKey shown) {
        if (secret instanceof RSAKey first) {
            return shown instanceof RSAKey second && first.getModulus().equals(second.getModulus());
        }
        try {
            Signature signature = Signature.getInstance(secret instanceof ECKey ? "SHA256withECDSA" : "EdDSA");
            signature.initSign(secret);
            signature.update((byte) 0);
            byte[] signed = signature.sign();
            signature.initVerify(shown);
            signature.update((byte) 0);
            return signature.verify(signed);
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    private String certificatesPem(Setting<Path> setting) {
        String pem = text(setting);
        if (!pem.contains(BEGIN_CERTIFICATE)) {
            throw error(
                    setting,
                    pem.contains("PRIVATE KEY-----")
                            ? "holds a private key, and no certificate"
                            : "holds no certificate in PEM");
        }
        try {
            SslContextBuilder.forClient().trustManager(new ByteArrayInputStream(pem.getBytes(UTF_8)));
            return pem;
        } catch (IllegalArgumentException e) {
            throw error(setting, "holds a damaged certificate");
        }
    }

    private String text(Setting<Path> setting) {
        try {
            return TextFiles.read(settings.get(setting));
        } catch (IOException e) {
            boolean binary = e.getCause() instanceof CharacterCodingException;
            throw binary
                    ? error(setting, "is not PEM; convert DER with openssl, or name PKCS#12 in tls.keystore-file")
                    : settings.error(setting, String.valueOf(e.getMessage()));
        }
    }

    private ConfigException error(Setting<Path> setting, String problem) {
        return settings.error(setting, settings.get(setting) + " " + problem);
    }
}
