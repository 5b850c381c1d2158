package io.skipcast.broker.internal.mqtt.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A self-signed certificate for 127.0.0.1 and its key, made by the JDK's keytool, as PKCS#12 and as PEM. */
public record TestIdentity(Path pkcs12, Path certificatePem, Path keyPem) {
    public static final String PASSWORD = "password";

    public static TestIdentity create(Path directory, String name) throws Exception {
        TestIdentity identity = new TestIdentity(
                directory.resolve(name + ".p12"), directory.resolve(name + ".crt"), directory.resolve(name + ".key"));
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        command.addAll(List.of("-genkeypair -alias key -keyalg EC -validity 2 -ext san=ip:127.0.0.1".split(" ")));
        command.addAll(
                List.of("-dname", "CN=" + name, "-storepass", PASSWORD, "-keystore", identity.pkcs12.toString()));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
        assertThat(keytool.waitFor()).as(output).isZero();
        KeyStore store = identity.store();
        writePem(
                identity.certificatePem,
                "CERTIFICATE",
                store.getCertificate("key").getEncoded());
        writePem(
                identity.keyPem,
                "PRIVATE KEY",
                store.getKey("key", PASSWORD.toCharArray()).getEncoded());
        return identity;
    }

    /** A client's context that trusts only this certificate, and shows {@code own} unless that is null. */
    public SSLContext trustedBy(TestIdentity own) throws GeneralSecurityException, IOException {
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store());
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(own == null ? null : own.store(), PASSWORD.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    private KeyStore store() throws GeneralSecurityException, IOException {
        return KeyStore.getInstance(pkcs12.toFile(), PASSWORD.toCharArray());
    }

    private static void writePem(Path file, String label, byte[] der) throws IOException {
        String body = Base64.getMimeEncoder().encodeToString(der);
        Files.writeString(file, "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, body, label));
    }
}
