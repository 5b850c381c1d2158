package io.skipcast.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.ConfigSection;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Where the registry is, and how to be let in. No error quotes a secret. */
final class RegistryAccess {
    private static final Pattern TOKEN = Pattern.compile("\\p{Graph}+");
    private static final String AUTHORIZATION = "Authorization";

    private final List<String> urls;
    private final HttpRequest.Builder request =
            HttpRequest.newBuilder().header("Accept", "application/vnd.schemaregistry.v1+json, application/json");
    private final @Nullable Path tokenFile;
    private final SSLContext tls;

    RegistryAccess(ConfigSection section) {
        urls = section.texts("url").stream().map(url -> checked(section, url)).toList();
        if (urls.isEmpty()) {
            throw section.error("url", "a value is required, such as http://127.0.0.1:8081");
        }
        tokenFile = section.path("token-file").orElse(null);
        addHeaders(section);
        addLogin(section);
        tls = RegistryTls.read(section, urls);
    }

    /** Each without a closing slash. */
    List<String> urls() {
        return urls;
    }

    SSLContext tls() {
        return tls;
    }

    /** The token's file is read each time, so that it can be replaced while the broker runs. */
    HttpRequest request(URI uri) throws IOException {
        HttpRequest.Builder copy = request.copy().uri(uri);
        if (tokenFile != null) {
            try {
                copy.header(AUTHORIZATION, "Bearer " + readToken(tokenFile));
            } catch (IOException e) {
                throw new IOException("cannot be asked without a token: " + e);
            }
        }
        return copy.build();
    }

    private void addHeaders(ConfigSection section) {
        section.map("headers").forEach((name, value) -> {
            if (name.equalsIgnoreCase(AUTHORIZATION)) {
                throw section.error("headers." + name, "use username and password, token or token-file");
            }
            try {
                request.header(name, value);
            } catch (IllegalArgumentException e) {
                throw section.error("headers." + name, "not a header that a request may have");
            }
        });
    }

    private void addLogin(ConfigSection section) {
        Optional<String> username = section.text("username");
        Optional<String> password = section.text("password");
        Optional<String> token = section.text("token").map(String::strip);
        if (username.isPresent() != password.isPresent()) {
            throw section.error(username.isPresent() ? "password" : "username", "give both username and password");
        }
        if (Stream.of(username, token, Optional.ofNullable(tokenFile))
                        .filter(Optional::isPresent)
                        .count()
                > 1) {
            throw section.error(
                    token.isPresent() ? "token" : "token-file", "give only one of username, token and token-file");
        }
        if (username.isPresent()) {
            byte[] login = (username.get() + ":" + password.orElseThrow()).getBytes(UTF_8);
            request.header(AUTHORIZATION, "Basic " + Base64.getEncoder().encodeToString(login));
        } else if (token.isPresent()) {
            if (!TOKEN.matcher(token.get()).matches()) {
                throw section.error("token", "expected the token alone, with no spaces");
            }
            request.header(AUTHORIZATION, "Bearer " + token.get());
        } else if (tokenFile != null) {
            try {
                readToken(tokenFile);
            } catch (IOException e) {
                throw section.error("token-file", "cannot be read: " + e);
            }
        }
    }

    private static String readToken(Path file) throws IOException {
        String token = Files.readString(file).replace("\uFEFF", "").strip();
        if (!TOKEN.matcher(token).matches()) {
            throw new IOException(file + " must hold one token, with no spaces");
        }
        return token;
    }

    private static String checked(ConfigSection section, String url) {
        if (url.contains("@")) {
            throw section.error("url", "give the login as username and password, so that it is not shown with the URL");
        }
        try {
            URI uri = URI.create(url);
            HttpRequest.newBuilder(uri);
            if (uri.getRawQuery() == null && uri.getRawFragment() == null && uri.getPort() <= 0xFFFF) {
                return url.replaceAll("/+$", "");
            }
        } catch (IllegalArgumentException e) {
            // Reported below, in the same words.
        }
        throw section.error("url", "expected an http or https URL with no query, such as http://127.0.0.1:8081");
    }
}
