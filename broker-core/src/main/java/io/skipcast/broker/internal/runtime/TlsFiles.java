package io.skipcast.broker.internal.runtime;

import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Setting;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.transport.Tls;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files that the {@code tls} settings name. */
final class TlsFiles {
    private static final List<Setting<Path>> CLIENT_FILES =
            List.of(Keys.TLS_CERTIFICATE, Keys.TLS_KEY, Keys.TLS_KEYSTORE, Keys.TLS_CLIENT_CA);

    private TlsFiles() {}

    /** The TLS settings, or null where nothing uses them. */
    static @Nullable Tls read(Settings settings) {
        Setting<?> user = Stream.<Setting<?>>of(Keys.MQTT_TLS_PORT, Keys.WEBSOCKET_TLS_PORT, Keys.LINK_CA)
                .filter(setting -> settings.find(setting).isPresent())
                .findFirst()
                .orElse(null);
        if (user == null) {
            for (Setting<Path> file : CLIENT_FILES) {
                if (settings.find(file).isPresent()) {
                    throw settings.error(file, "no port uses TLS; set mqtt.tls-port or websocket.tls-port");
                }
            }
            return null;
        }
        Stream.concat(CLIENT_FILES.stream(), Stream.of(Keys.LINK_CA)).forEach(setting -> {
            Path file = settings.find(setting).orElse(null);
            if (file != null && !(Files.isRegularFile(file) && Files.isReadable(file))) {
                throw settings.error(setting, file + " is not a file that can be read");
            }
        });
        Path clientCa = settings.find(Keys.TLS_CLIENT_CA).orElse(null);
        if (clientCa == null && settings.get(Keys.TLS_REQUIRE_CLIENT)) {
            throw settings.error(Keys.TLS_REQUIRE_CLIENT, "it needs tls.client-ca-file");
        }
        return new Tls(identity(settings, user), clientCa, settings.get(Keys.TLS_REQUIRE_CLIENT));
    }

    /** A value that changes when one of the listeners' files does. */
    static List<Long> stamp(Settings settings) {
        return CLIENT_FILES.stream()
                .flatMap(setting -> settings.find(setting).stream())
                .map(file -> file.toFile().lastModified())
                .toList();
    }

    private static Tls.Identity identity(Settings settings, Setting<?> user) {
        Optional<Path> certificate = settings.find(Keys.TLS_CERTIFICATE);
        Optional<Path> key = settings.find(Keys.TLS_KEY);
        Optional<Path> keystore = settings.find(Keys.TLS_KEYSTORE);
        if (keystore.isPresent() && certificate.isEmpty() && key.isEmpty()) {
            return new Tls.Pkcs12(
                    keystore.get(), settings.find(Keys.TLS_KEYSTORE_PASSWORD).orElse(""));
        }
        if (keystore.isEmpty() && certificate.isPresent() && key.isPresent()) {
            return new Tls.Pem(certificate.get(), key.get());
        }
        throw settings.error(user, "it needs either tls.certificate-file and tls.key-file, or tls.keystore-file");
    }
}
