package io.skipcast.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import io.skipcast.kafka.internal.RegistryDecoder;
import io.skipcast.kafka.internal.RegistryUnavailableException;
import io.skipcast.kafka.internal.UndecodableException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LookupTest {
    private static final Sample AVRO = Sample.named("avro");

    @AutoClose
    private StubRegistry registry;

    private RegistryDecoder decoder;

    @BeforeEach
    void start() throws IOException {
        registry = new StubRegistry();
        decoder = registry.decoder();
    }

    static ConditionFactory await() {
        return Awaitility.await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(20));
    }

    @Test
    void manyThreadsAskForEachSchemaOnce() throws Exception {
        Callable<List<String>> decodeAll = () -> {
            List<String> json = new ArrayList<>();
            for (int round = 0; round < 50; round++) {
                for (String name : List.of("avro-references", "protobuf-known", "json")) {
                    json.add(Sample.named(name).decode(decoder));
                }
            }
            return json;
        };
        ExecutorService threads = Executors.newFixedThreadPool(8);
        try {
            for (Future<List<String>> each : threads.invokeAll(Collections.nCopies(8, decodeAll))) {
                assertThat(each.get()).isEqualTo(decodeAll.call());
            }
        } finally {
            threads.shutdown();
        }
        assertThat(registry.requests).hasSize(8).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            503 | busy                  | answers 503
            429 | {"error_code": 42901} | answers 429
            403 | {"error_code": 40301} | check the credentials
            404 | {"error_code": 404}   | check the URL
            404 | <html>                | check the URL
            200 | <html>                | check the URL
            """)
    void aFaultOfTheRegistryIsNotTheRecords(int status, String body, String detail) {
        registry.fault = new StubRegistry.Answer(status, body);
        assertUnavailable(AVRO, registry.url(), detail);
    }

    @Test
    void knownSchemasOutliveAnOutageAndOthersComeAfterIt() throws Exception {
        String before = AVRO.decode(decoder);
        registry.fault = new StubRegistry.Answer(500, "{}");
        assertUnavailable(Sample.named("json"), "answers 500");
        assertThat(AVRO.decode(decoder)).isEqualTo(before);
        registry.fault = null;
        awaitDecoded(Sample.named("json"));
    }

    @Test
    void aRegistryThatHangsDoesNotHoldTheCaller() {
        registry.gate = new CompletableFuture<>();
        for (int tries = 0; tries < 2; tries++) {
            assertThatThrownBy(() -> decoder.toJson(AVRO.data(), null, 0))
                    .isInstanceOf(RegistryUnavailableException.class)
                    .hasMessageContaining("has yet to answer");
        }
        registry.gate.complete(null);
        awaitDecoded(AVRO);
        assertThat(registry.requests).hasSize(1);
    }

    @Test
    void theNextServerAnswersForOneThatFails() throws Exception {
        try (StubRegistry broken = new StubRegistry()) {
            broken.fault = new StubRegistry.Answer(503, "{}");
            decoder = StubRegistry.read("url=" + broken.url() + "," + registry.url() + "/");
            assertThat(Sample.named("avro-references").decode(decoder)).contains("Oslo");
            assertThat(broken.requests).hasSize(1);
        }
    }

    @Test
    void aSchemaIsUnknownOnlyIfEveryServerSaysSo() throws Exception {
        try (StubRegistry lagging = new StubRegistry()) {
            lagging.schemas.clear();
            String urls = "url=" + lagging.url() + "," + registry.url();
            assertThat(AVRO.decode(StubRegistry.read(urls))).contains("u1");

            registry.fault = new StubRegistry.Answer(503, "{}");
            decoder = StubRegistry.read(urls);
            assertUnavailable(AVRO, lagging.url() + " has no schema 1", "answers 503");

            registry.fault = null;
            registry.schemas.clear();
            decoder = StubRegistry.read(urls);
            assertUndecodable(AVRO, "the Schema Registry has no schema 1");
        }
    }

    @Test
    void anUnsetProto2FieldIsWrittenOnlyIfItDeclaresADefault() throws Exception {
        FieldDescriptorProto.Builder field = FieldDescriptorProto.newBuilder()
                .setLabel(FieldDescriptorProto.Label.LABEL_OPTIONAL)
                .setType(FieldDescriptorProto.Type.TYPE_INT32);
        FileDescriptorProto file = FileDescriptorProto.newBuilder()
                .setName("old.proto")
                .addMessageType(DescriptorProto.newBuilder()
                        .setName("Old")
                        .addField(field.setName("plain").setNumber(1).build())
                        .addField(field.setName("retries").setNumber(2).setDefaultValue("3")))
                .build();
        registry.schema("protobuf-value")
                .put("schema", Base64.getEncoder().encodeToString(file.toByteArray()))
                .remove("references");

        assertThat(Sample.named("protobuf").withBody("00").decode(decoder)).isEqualTo("{\"retries\":3}");
    }

    @Test
    void anUnknownSchemaCondemnsAnOldRecordButNotANewOne() {
        ObjectNode schema = registry.schema("avro-value");
        registry.schemas.remove(schema);
        assertUndecodable(AVRO, "the Schema Registry has no schema 1");
        assertUndecodable(AVRO, "the Schema Registry has no schema 1");
        assertThat(registry.requests).hasSize(1);
        assertThatThrownBy(() -> decoder.toJson(AVRO.data(), null, Long.MAX_VALUE))
                .isInstanceOf(UndecodableException.class);

        long now = System.currentTimeMillis();
        assertThatThrownBy(() -> decoder.toJson(AVRO.data(), null, now))
                .isInstanceOf(RegistryUnavailableException.class);
        registry.schemas.add(schema);
        await().ignoreException(RegistryUnavailableException.class)
                .until(() -> new String(decoder.toJson(AVRO.data(), null, now), UTF_8).contains("u1"));
    }

    @Test
    void aReferenceMayBeDeletedAndHaveAnyName() throws Exception {
        String subject = "a/b c+é?.proto";
        registry.schema("geo.proto").put("subject", subject).put("deleted", true);
        registry.schemas.stream()
                .flatMap(schema -> schema.path("references").valueStream())
                .filter(reference -> reference.get("name").asText().equals("geo.proto"))
                .forEach(reference -> ((ObjectNode) reference).put("subject", subject));
        assertThat(Sample.named("protobuf").decode(decoder)).contains("\"code\":\"NO\"");
    }

    @Test
    void aSchemaThatCannotBeUsedCondemnsItsRecords() {
        registry.schemas.remove(registry.schema("country"));
        registry.schema("avro-value").put("schema", "{");
        registry.schema("json-value").put("schemaType", "XML");
        registry.schema("protobuf-value").remove("references");
        assertUndecodable(Sample.named("avro-references"), "no version 1 of the referenced subject country");
        assertUndecodable(AVRO, "schema 1 is not valid");
        assertUndecodable(Sample.named("json"), "the unknown type XML");
        assertUndecodable(Sample.named("protobuf"), "it imports address.proto, and has no reference to it");
    }

    @Test
    void protobufWaitsForARegistryThatGivesDescriptors() {
        registry.schema("protobuf-value").put("schema", "message Order {}");
        assertUnavailable(Sample.named("protobuf"), "ignores format=serialized");
    }

    private void awaitDecoded(Sample sample) {
        await().ignoreException(RegistryUnavailableException.class)
                .until(() -> sample.decode(decoder).contains("userId"));
    }

    private void assertUnavailable(Sample sample, String... details) {
        assertThatThrownBy(() -> sample.decode(decoder))
                .isInstanceOf(RegistryUnavailableException.class)
                .hasMessageContainingAll(details);
    }

    private void assertUndecodable(Sample sample, String detail) {
        assertThatThrownBy(() -> sample.decode(decoder))
                .isInstanceOf(UndecodableException.class)
                .hasMessageContaining(detail);
    }
}
