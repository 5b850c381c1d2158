package io.skipcast.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.skipcast.broker.Broker;
import io.skipcast.broker.ConfigSection;
import io.skipcast.broker.Plugin;
import io.skipcast.kafka.internal.RegistryDecoder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;

/** The three requests that read a schema, as the Schema Registry's API reference describes them, over the samples' schemas. */
final class StubRegistry implements AutoCloseable {
    final List<ObjectNode> schemas = new CopyOnWriteArrayList<>(Sample.schemas());
    final List<String> requests = new CopyOnWriteArrayList<>();

    /** The headers without which it answers 401. */
    volatile Map<String, String> requiredHeaders = Map.of();

    /** Given to every request in place of the true answer. */
    volatile Answer fault;

    /** Requests wait for it. */
    volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

    private final HttpServer server;

    record Answer(int status, String body) {}

    StubRegistry() throws IOException {
        this(HttpServer.create());
    }

    private StubRegistry(HttpServer server) throws IOException {
        this.server = server;
        server.bind(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", this::serve);
        server.start();
    }

    /** One that demands a client certificate. */
    static StubRegistry withTls(SSLContext context) throws IOException {
        HttpsServer server = HttpsServer.create();
        server.setHttpsConfigurator(new HttpsConfigurator(context) {
            @Override
            public void configure(HttpsParameters parameters) {
                SSLParameters ssl = context.getDefaultSSLParameters();
                ssl.setNeedClientAuth(true);
                parameters.setSSLParameters(ssl);
            }
        });
        return new StubRegistry(server);
    }

    /** Reads settings such as {@code url=...} with the broker's own parser. */
    static RegistryDecoder read(String... settings) {
        List<RegistryDecoder> read = new ArrayList<>();
        Broker.Builder builder = Broker.builder();
        Stream.of(settings)
                .map(setting -> setting.split("=", 2))
                .forEach(setting -> builder.set("kafka.schema-registry." + setting[0], setting[1]));
        builder.plugin(new Plugin() {
                    @Override
                    public String name() {
                        return "kafka";
                    }

                    @Override
                    public void configure(ConfigSection section) {
                        read.add(new DecoderProvider().read(section.section("schema-registry")));
                    }
                })
                .check();
        return read.get(0);
    }

    RegistryDecoder decoder(String... settings) {
        return read(
                Stream.concat(Stream.of("url=" + url()), Stream.of(settings)).toArray(String[]::new));
    }

    String url() {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort();
    }

    ObjectNode schema(String subject) {
        return schemas.stream()
                .filter(schema -> schema.get("subject").asText().equals(subject))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void close() {
        gate.complete(null);
        server.stop(0);
    }

    private void serve(HttpExchange exchange) throws IOException {
        requests.add(exchange.getRequestURI().toString());
        gate.join();
        boolean admitted = requiredHeaders.entrySet().stream()
                .allMatch(header ->
                        header.getValue().equals(exchange.getRequestHeaders().getFirst(header.getKey())));
        Answer given = fault;
        Answer answer = given != null ? given : admitted ? answer(exchange.getRequestURI()) : error(401, 40101);
        byte[] body = answer.body.getBytes(UTF_8);
        try (exchange) {
            exchange.sendResponseHeaders(answer.status, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private Answer answer(URI uri) {
        String path = uri.getPath();
        String query = String.valueOf(uri.getQuery());
        for (ObjectNode schema : schemas) {
            boolean hidden = schema.has("deleted") && !query.contains("deleted=true");
            if (path.equals("/schemas/ids/" + schema.get("id"))
                    || path.equals("/schemas/guids/" + schema.get("guid").asText())
                    || (!hidden
                            && path.equals("/subjects/" + schema.get("subject").asText() + "/versions/1"))) {
                return found(schema.deepCopy(), query.contains("format=serialized"));
            }
        }
        return error(404, path.startsWith("/schemas/") ? 40403 : path.startsWith("/subjects/") ? 40401 : 404);
    }

    private static Answer found(ObjectNode schema, boolean serialized) {
        String type = schema.get("schemaType").asText();
        if (serialized && !type.equals("PROTOBUF")) {
            return error(422, 42201);
        }
        if (type.equals("AVRO")) {
            schema.remove("schemaType");
        } else if (type.equals("PROTOBUF") && !serialized) {
            schema.put("schema", "syntax = \"proto3\";");
        }
        return new Answer(200, schema.toString());
    }

    private static Answer error(int status, int code) {
        return new Answer(status, "{\"error_code\": " + code + ", \"message\": \"no\"}");
    }
}
