package io.skipcast.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.skipcast.kafka.internal.RegistryDecoder;
import io.skipcast.kafka.internal.RegistryUnavailableException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.List;

/**
 * A record that Confluent's Python client, confluent-kafka 2.16, encoded. {@code src/test/samples/encode.py} holds the
 * schemas and the values, and says how to make {@code samples.json} again.
 */
record Sample(byte[] data, byte[] header) {
    private static final JsonNode ALL = load();

    static Sample named(String name) {
        JsonNode sample = ALL.path("records").required(name);
        return new Sample(
                hex(sample.get("data").asText()),
                sample.has("header") ? hex(sample.get("header").asText()) : null);
    }

    static List<Sample> all() {
        return ALL.path("records").properties().stream()
                .map(each -> named(each.getKey()))
                .toList();
    }

    /** A copy, for a registry to serve. */
    static List<ObjectNode> schemas() {
        return ALL.path("schemas")
                .valueStream()
                .map(JsonNode::<ObjectNode>deepCopy)
                .toList();
    }

    static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }

    /** Other bytes behind this one's id. */
    Sample withBody(String hex) {
        return new Sample(hex(HexFormat.of().formatHex(data, 0, 5) + hex), null);
    }

    /** As a record that was written long ago. On a busy machine the first answer may take more than one wait. */
    String decode(RegistryDecoder decoder) throws Exception {
        while (true) {
            try {
                return new String(decoder.toJson(data, header, 0), UTF_8);
            } catch (RegistryUnavailableException e) {
                if (!e.getMessage().contains("has yet to answer")) {
                    throw e;
                }
                Thread.yield();
            }
        }
    }

    private static JsonNode load() {
        try (InputStream in = Sample.class.getResourceAsStream("/samples.json")) {
            return new ObjectMapper().readTree(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
