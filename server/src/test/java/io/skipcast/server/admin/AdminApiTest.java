package io.skipcast.server.admin;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.skipcast.broker.Message;
import io.skipcast.broker.Plugin;
import io.skipcast.server.testing.Embedded;
import io.skipcast.server.testing.Http;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;

class AdminApiTest {
    private static final List<String> CLIENT_IDS = List.of("../x?&=#", "a", "a b+c;d", "ab", "b", "\u00e9\n<b>");
    private static Embedded node;
    private static JsonNode description;

    @BeforeAll
    static void start() throws IOException {
        node = Embedded.start(
                null,
                builder -> builder.plugin(new Plugin() {
                    @Override
                    public String name() {
                        return "audit";
                    }

                    @Override
                    public Map<String, Object> status() {
                        return Map.of("seen", 7);
                    }
                }));
        CLIENT_IDS.forEach(
                id -> node.connect(id).subscribeWith().topicFilter("scores/1").send());
        node.broker()
                .publish(Message.builder("scores/1")
                        .payload(new byte[1])
                        .retain(true)
                        .build())
                .toCompletableFuture()
                .join();
        description = new ObjectMapper()
                .valueToTree(
                        new Yaml().load(node.send("GET /api/v1/openapi.yaml").body()));
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void theDescriptionListsExactlyTheRoutes() {
        Set<String> described = new TreeSet<>();
        description
                .path("paths")
                .properties()
                .forEach(path -> path.getValue()
                        .fieldNames()
                        .forEachRemaining(
                                method -> described.add(method.toUpperCase(Locale.ROOT) + " " + path.getKey())));
        Vertx vertx = Vertx.vertx();
        try {
            Stream<String> routed =
                    AdminServer.routes(vertx, node.broker(), node.meters(), AdminOptions.loopback(0))
                            .getRoutes()
                            .stream()
                            .filter(route ->
                                    route.getPath() != null && route.getPath().matches("/(api|health|metrics).*"))
                            .flatMap(route -> route.methods().stream().map(method -> method + " " + route.getPath()));
            assertThat(routed).containsExactlyInAnyOrderElementsOf(described);
        } finally {
            vertx.close().await();
        }
    }

    @Test
    void everyJsonAnswerHasTheDescribedShape() throws IOException {
        int checked = 0;
        for (Map.Entry<String, JsonNode> path : description.path("paths").properties()) {
            JsonNode schema = resolve(path.getValue().at("/get/responses/200")).at("/content/application~1json/schema");
            if (!schema.isMissingNode()) {
                Http answer = node.send("GET " + path.getKey() + "?topic=scores/1&id=a&kind=all");
                assertThat(answer.status()).as(path.getKey()).isEqualTo(200);
                assertConforms(path.getKey(), answer.json(), schema);
                checked++;
            }
        }
        assertThat(checked).isGreaterThanOrEqualTo(11);
    }

    @Test
    void aLoneBrokerLeadsItself() throws IOException {
        JsonNode cluster = node.send("GET /api/v1/cluster").json();
        assertThat(cluster.path("leader").asText()).isEqualTo("a");
        assertThat(cluster.at("/brokers/0/mqtt").asText()).isEqualTo("127.0.0.1:" + node.mqttPort());
        assertThat(cluster.at("/brokers/0/state").asText()).isEqualTo("ready");
    }

    @Test
    void pagesHoldEachClientOnce() throws IOException {
        List<String> seen = new ArrayList<>();
        int pages = 0;
        for (String after = ""; after != null; pages++) {
            JsonNode page = node.send("GET /api/v1/clients?limit=2&after=" + encode(after))
                    .json();
            seen.addAll(page.findValuesAsText("clientId"));
            after = page.path("next").textValue();
        }
        assertThat(seen).isEqualTo(CLIENT_IDS);
        assertThat(pages).isEqualTo(3);
    }

    @Test
    void aClientIsFoundWhateverItsIdHolds() throws IOException {
        for (String id : CLIENT_IDS) {
            assertThat(node.send("GET /api/v1/client?id=" + encode(id))
                            .json()
                            .path("clientId")
                            .asText())
                    .isEqualTo(id);
        }
    }

    @Test
    void pluginsReportTheirStatus() throws IOException {
        assertThat(node.send("GET /api/v1/plugins").json().at("/plugins/0"))
                .isEqualTo(Json.read("{\"name\": \"audit\", \"failure\": null, \"details\": {\"seen\": 7}}"));
    }

    @ParameterizedTest
    @CsvSource({
        "GET /api/v1/placement, 400, 'topic'' is required'",
        "GET /api/v1/placement?topic=a/%23, 400, cannot hold",
        "GET /api/v1/placement?topic=a&topic=b, 400, once",
        "GET /api/v1/placement?topic=%zz, 400, malformed",
        "GET /api/v1/clients?limit=1001, 400, 1 to 1000",
        "GET /api/v1/clients?limit=x, 400, 1 to 1000",
        "GET /api/v1/client?id=aa, 404, no session",
        "POST /api/v1/client/disconnect?id=aa, 404, no client",
        "GET /api/v1/client/disconnect?id=a, 405, method",
        "GET /api/v1/sessions?state=away, 400, 'any, connected, offline'",
        "GET /api/v1/sessions?after=x, 400, previous page",
        "GET /api/v1/sessions?minQueuedBytes=-1, 400, whole number",
        "GET /api/v1/session?id=aa, 404, no broker has",
        "DELETE /api/v1/session?id=aa, 404, no broker has",
        "POST /api/v1/session/disconnect?id=aa, 404, no client",
        "GET /api/v1/retained?filter=a%23, 400, whole level",
        "DELETE /api/v1/retained, 400, required",
        "GET /api/v1/retained/message?topic=none, 404, no retained message",
        "POST /api/v1/session/follow?id=a&after=x, 400, previous answer",
        "GET /api/v2/cluster, 404, no such route"
    })
    void aBadRequestIsToldWhy(String request, int status, String words) throws IOException {
        Http answer = node.send(request);
        assertThat(answer.status()).isEqualTo(status);
        assertThat(answer.json().path("error").asText()).contains(words);
    }

    private static void assertConforms(String where, JsonNode value, JsonNode reference) {
        JsonNode schema = resolve(reference);
        if (schema.has("enum")) {
            assertThat(schema.path("enum")).as(where).contains(value);
            return;
        }
        String type = value.isIntegralNumber()
                ? "integer"
                : value.getNodeType().name().toLowerCase(Locale.ROOT);
        assertThat(schema.path("type").toString()).as(where).contains('"' + type + '"');
        if (value.isArray()) {
            value.forEach(item -> assertConforms(where + "[]", item, schema.path("items")));
        } else if (value.isObject() && schema.has("properties")) {
            assertThat(names(value)).as(where).isEqualTo(names(schema.path("properties")));
            names(value)
                    .forEach(name -> assertConforms(
                            where + "." + name,
                            value.path(name),
                            schema.path("properties").path(name)));
        }
    }

    private static JsonNode resolve(JsonNode part) {
        return part.has("$ref") ? description.at(part.path("$ref").asText().substring(1)) : part;
    }

    private static Set<String> names(JsonNode object) {
        return object.properties().stream().map(Map.Entry::getKey).collect(Collectors.toSet());
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8);
    }
}
