package io.skipcast.server.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.skipcast.broker.internal.standalone.BrokerFiles;
import io.skipcast.server.admin.Json;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemTrustOptions;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that name a running broker's admin port, and the calls to it. */
final class AdminClient {
    static final int PAGE_SIZE = 1000;
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    @Option(
            names = "--admin",
            paramLabel = "URL",
            description = "The broker's admin port (default: http://127.0.0.1:8080).")
    private String address = "127.0.0.1:8080";

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Holds the admin token (default: the variable SKIPCAST_ADMIN__TOKEN).")
    private @Nullable Path tokenFile;

    @Option(names = "--cafile", paramLabel = "FILE", description = "Use TLS, and trust these PEM certificates.")
    private @Nullable Path caFile;

    /** Calls to one broker. Parameters are given as name, value, name, value. */
    record Session(HttpClient http, URI base, @Nullable String token) {
        JsonNode get(String path, String... parameters) throws InterruptedException {
            return require("GET", path, parameters);
        }

        JsonNode post(String path, String... parameters) throws InterruptedException {
            return require("POST", path, parameters);
        }

        JsonNode delete(String path, String... parameters) throws InterruptedException {
            return require("DELETE", path, parameters);
        }

        /** The last page that it takes to list {@code limit} items, with the items of all pages under the name of the path. */
        ObjectNode getPages(String path, int limit, String... parameters) throws InterruptedException {
            if (limit < 1) {
                throw Failure.usage("--limit must be 1 or more");
            }
            ArrayNode items = JsonNodeFactory.instance.arrayNode();
            String after = "";
            ObjectNode page;
            do {
                String wanted = Integer.toString(Math.min(PAGE_SIZE, limit - items.size()));
                page = (ObjectNode) get(
                        path,
                        Stream.concat(Stream.of(parameters), Stream.of("after", after, "limit", wanted))
                                .toArray(String[]::new));
                page.path(path).forEach(items::add);
                after = page.path("next").textValue();
            } while (after != null && items.size() < limit);
            return page.set(path, items);
        }

        /** The caller closes the stream. */
        InputStream download(String path) throws IOException, InterruptedException {
            HttpResponse<InputStream> response;
            try {
                response = http.send(request(path).timeout(TIMEOUT).build(), HttpResponse.BodyHandlers.ofInputStream());
            } catch (IOException e) {
                throw noAnswer(e);
            }
            if (response.statusCode() != 200) {
                try (InputStream body = response.body()) {
                    read(response, new String(body.readAllBytes(), StandardCharsets.UTF_8));
                }
            }
            return response.body();
        }

        /** It waits for as long as the broker takes. */
        JsonNode upload(InputStream body, long length, String path, String... parameters)
                throws IOException, InterruptedException {
            HttpRequest request = request(path, parameters)
                    .POST(HttpRequest.BodyPublishers.fromPublisher(
                            HttpRequest.BodyPublishers.ofInputStream(() -> body), length))
                    .build();
            try {
                return send(request);
            } catch (ConnectException e) {
                throw noAnswer(e);
            }
        }

        /** Empty if nothing listens any more. */
        Optional<JsonNode> getUnlessGone(String path) throws InterruptedException {
            try {
                return Optional.of(call("GET", path));
            } catch (ConnectException e) {
                return Optional.empty();
            } catch (IOException e) {
                // The port may have closed under this very call, which the next one tells from a fault.
                return isGone(path) ? Optional.empty() : Optional.of(get(path));
            }
        }

        private boolean isGone(String path) throws InterruptedException {
            try {
                call("GET", path);
                return false;
            } catch (IOException e) {
                return !(e instanceof HttpTimeoutException);
            }
        }

        private JsonNode require(String method, String path, String... parameters) throws InterruptedException {
            try {
                return call(method, path, parameters);
            } catch (IOException e) {
                throw noAnswer(e);
            }
        }

        private Failure noAnswer(IOException cause) {
            if (cause instanceof ConnectException) {
                return new Failure("no broker answers at " + base + "; start one, or name its admin port with --admin");
            }
            if (cause instanceof SSLException) {
                return new Failure("no TLS connection to " + base + " (" + cause.getMessage()
                        + "); name the certificate to trust with --cafile");
            }
            return new Failure("no answer from " + base + " (" + cause.getMessage()
                    + "); check that --admin names a broker's admin port, with https:// if it has admin.tls");
        }

        private JsonNode call(String method, String path, String... parameters)
                throws IOException, InterruptedException {
            return send(request(path, parameters)
                    .method(method, HttpRequest.BodyPublishers.noBody())
                    .timeout(TIMEOUT)
                    .build());
        }

        private HttpRequest.Builder request(String path, String... parameters) {
            StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
            for (int i = 0; i < parameters.length; i += 2) {
                query.add(parameters[i] + "=" + URLEncoder.encode(parameters[i + 1], StandardCharsets.UTF_8));
            }
            HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + "/api/v1/" + path + query));
            if (token != null) {
                request.header("Authorization", "Bearer " + token);
            }
            return request;
        }

        private JsonNode send(HttpRequest request) throws IOException, InterruptedException {
            HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
            return read(response, response.body());
        }

        /** Throws what the broker says, if it refused. */
        private static JsonNode read(HttpResponse<?> response, String text) throws IOException {
            if (!response.headers().firstValue("Content-Type").orElse("").equals("application/json")) {
                throw new IOException("status " + response.statusCode() + ", and no JSON");
            }
            JsonNode body = Json.read(text);
            if (response.statusCode() >= 300) {
                String remedy =
                        response.statusCode() == 401 ? "; give it with --token-file or SKIPCAST_ADMIN__TOKEN" : "";
                String cause = body.path("error").asText("status " + response.statusCode());
                throw response.statusCode() == 400 ? Failure.usage(cause) : new Failure(cause + remedy);
            }
            return body;
        }
    }

    Session open(Terminal terminal) {
        URI base = base();
        HttpClient.Builder http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT);
        if (caFile != null) {
            if (!"https".equalsIgnoreCase(base.getScheme())) {
                throw Failure.usage("--cafile needs an --admin that starts with https://");
            }
            http.sslContext(trusting(caFile));
        }
        return new Session(http.build(), base, token(terminal));
    }

    private static SSLContext trusting(Path certificates) {
        // Only for its PEM reader.
        Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
        try {
            PemTrustOptions pem = new PemTrustOptions().addCertValue(Buffer.buffer(BrokerFiles.readText(certificates)));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, pem.getTrustManagerFactory(vertx).getTrustManagers(), null);
            return context;
        } catch (Exception e) {
            throw Failure.usage("--cafile takes a PEM file (" + e.getMessage() + ")");
        } finally {
            vertx.close().await();
        }
    }

    private URI base() {
        String url = address.strip().replaceFirst("/+$", "");
        try {
            String scheme = caFile == null ? "http://" : "https://";
            URI base = URI.create(url.contains("://") ? url : scheme + (url.matches("\\d+") ? "127.0.0.1:" : "") + url);
            HttpRequest.newBuilder(base);
            if (base.getPort() <= 65_535 && base.getRawQuery() == null && base.getRawFragment() == null) {
                return base;
            }
        } catch (IllegalArgumentException e) {
            throw badAddress();
        }
        throw badAddress();
    }

    private Failure badAddress() {
        return Failure.usage("--admin: '" + address + "' is no address; write it as http://127.0.0.1:8080");
    }

    private @Nullable String token(Terminal terminal) {
        String token;
        try {
            token = tokenFile == null
                    ? terminal.environment().get("SKIPCAST_ADMIN__TOKEN")
                    : BrokerFiles.readText(tokenFile);
        } catch (IOException e) {
            throw Failure.usage("--token-file: " + e.getMessage());
        }
        if (token != null && !token.strip().matches("[!-~]+")) {
            throw Failure.usage("the admin token must be one word of ASCII characters");
        }
        return token == null ? null : token.strip();
    }
}
