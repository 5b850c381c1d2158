package io.skipcast.server.admin;

import io.skipcast.broker.ConfigException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * Where the admin port listens, and who may use it.
 *
 * @param port 0 takes any that is free
 * @param token what requests must show; required unless {@code bind} is a loopback address
 * @param tlsKeys gives the certificate and key for TLS, or is null for plain HTTP. It is asked again every two seconds, and new
 *     connections use its answer whenever that is another object.
 */
public record AdminOptions(
        String bind,
        int port,
        @Nullable String token,
        @Nullable Supplier<KeyManagerFactory> tlsKeys) {
    public AdminOptions {
        if (token != null && !token.matches("[!-~]+")) {
            throw new ConfigException(
                    "admin.token: a token is one word of ASCII characters, so that a header can carry it");
        }
        if (token == null && !isLoopback(bind)) {
            throw new ConfigException("admin.bind: " + bind
                    + " is beyond loopback, where the admin API needs a token; set admin.token-file or admin.token");
        }
    }

    /** For plain HTTP. */
    public AdminOptions(String bind, int port, @Nullable String token) {
        this(bind, port, token, null);
    }

    public static AdminOptions loopback(int port) {
        return new AdminOptions("127.0.0.1", port, null);
    }

    @Override
    public String toString() {
        return bind + ":" + port;
    }

    private static boolean isLoopback(String host) {
        try {
            return Stream.of(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress);
        } catch (UnknownHostException e) {
            throw new ConfigException("admin.bind: the host " + host + " is unknown; give an address of this machine");
        }
    }
}
