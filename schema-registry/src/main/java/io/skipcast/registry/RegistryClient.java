package io.skipcast.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.skipcast.kafka.internal.RegistryUnavailableException;
import io.skipcast.kafka.internal.UndecodableException;
import io.skipcast.registry.RegisteredSchema.Reference;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads schemas through the registry's REST API. Safe from any thread. */
final class RegistryClient {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]*+=*");

    /** No such subject, version or schema. Any other 404 comes from a wrong URL, and says nothing of the record. */
    private static final Set<Integer> NOT_FOUND = Set.of(40401, 40402, 40403);

    private final RegistryAccess access;

    /** Made at the first request, since a check of the configuration must start no thread. */
    private @Nullable HttpClient http;

    /** The place in the list of the server that answered last. */
    private volatile int preferred;

    RegistryClient(RegistryAccess access) {
        this.access = access;
    }

    /** @throws UndecodableException if each server says that it lacks the schema, or one that it refers to */
    RegisteredSchema fetch(SchemaId id) throws UndecodableException, RegistryUnavailableException {
        JsonNode schema = get(id.path(), id.toString());
        String type = schema.path("schemaType").asText(RegisteredSchema.AVRO);
        // Only Protobuf has a binary form, and a registry may refuse the parameter for other types.
        boolean binary = type.equals(RegisteredSchema.PROTOBUF);
        if (binary) {
            schema = get(id.path() + "?format=serialized", id.toString());
        }
        List<Reference> references = new ArrayList<>();
        // JSON is read without its schema.
        if (!type.equals(RegisteredSchema.JSON)) {
            addReferences(schema, binary, new HashSet<>(), references);
        }
        return new RegisteredSchema(type, text(schema, binary), references);
    }

    private void addReferences(JsonNode schema, boolean binary, Set<List<String>> seen, List<Reference> all)
            throws UndecodableException, RegistryUnavailableException {
        for (JsonNode reference : schema.path("references")) {
            String name = reference.path("name").asText();
            String subject = reference.path("subject").asText();
            int version = reference.path("version").asInt();
            // A deleted version still serves the records that were written with it.
            String path = "/subjects/" + URLEncoder.encode(subject, UTF_8).replace("+", "%20") + "/versions/" + version
                    + "?deleted=true" + (binary ? "&format=serialized" : "");
            if (seen.add(List.of(name, path))) {
                JsonNode referenced = get(path, "version " + version + " of the referenced subject " + subject);
                addReferences(referenced, binary, seen, all);
                all.add(new Reference(name, text(referenced, binary)));
            }
        }
    }

    private static String text(JsonNode schema, boolean binary) throws RegistryUnavailableException {
        String text = schema.path("schema").asText();
        if (binary && !BASE64.matcher(text).matches()) {
            // The records are sound, so they wait for a registry that can.
            throw new RegistryUnavailableException(
                    "the Schema Registry ignores format=serialized, which is needed for Protobuf");
        }
        return text;
    }

    private JsonNode get(String path, String what) throws UndecodableException, RegistryUnavailableException {
        List<String> urls = access.urls();
        List<String> failures = new ArrayList<>();
        int first = preferred;
        int lacking = 0;
        for (int tried = 0; tried < urls.size(); tried++) {
            int place = (first + tried) % urls.size();
            try {
                JsonNode schema = schemaIn(send(URI.create(urls.get(place) + path)), what);
                preferred = place;
                return schema;
            } catch (UndecodableException e) {
                // One server may lag, and one that fails may have it.
                if (++lacking == urls.size()) {
                    throw e;
                }
                failures.add("at " + urls.get(place) + " has no " + what);
            } catch (IOException e) {
                failures.add("at " + urls.get(place) + " " + e.getMessage());
            }
        }
        throw new RegistryUnavailableException("the Schema Registry " + String.join(", and ", failures));
    }

    private static JsonNode schemaIn(HttpResponse<byte[]> response, String what)
            throws IOException, UndecodableException {
        int status = response.statusCode();
        JsonNode body;
        try {
            body = JSON.readTree(response.body());
        } catch (IOException notJson) {
            body = JSON.missingNode();
        }
        if (status == 200 && body.path("schema").isTextual()) {
            return body;
        }
        if (status == 404 && NOT_FOUND.contains(body.path("error_code").asInt())) {
            throw new UndecodableException("the Schema Registry has no " + what);
        }
        String advice = switch (status) {
            case 401, 403 -> "; check the credentials";
            case 200, 301, 302, 307, 308, 404 -> "; check the URL";
            default -> "";
        };
        throw new IOException("answers " + status + " and does not give " + what + advice);
    }

    private HttpResponse<byte[]> send(URI uri) throws IOException {
        CompletableFuture<HttpResponse<byte[]>> response =
                http().sendAsync(access.request(uri), HttpResponse.BodyHandlers.ofByteArray());
        try {
            // A request's own timeout does not cover the body.
            return response.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw new IOException("cannot be reached: " + e.getCause());
        } catch (TimeoutException e) {
            throw new IOException("has not answered for " + TIMEOUT.toSeconds() + " s");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("was not waited for");
        } finally {
            response.cancel(true);
        }
    }

    private synchronized HttpClient http() {
        if (http == null) {
            http = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .connectTimeout(TIMEOUT)
                    .sslContext(access.tls())
                    .build();
        }
        return http;
    }
}
