package io.skipcast.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.skipcast.kafka.internal.RegistryDecoder;
import io.skipcast.kafka.internal.UndecodableException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DecodingTest {
    private static StubRegistry registry;
    private static RegistryDecoder decoder;

    @BeforeAll
    static void start() throws IOException {
        registry = new StubRegistry();
        decoder = registry.decoder("max-json=1MiB");
    }

    @AfterAll
    static void stop() {
        registry.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            avro                  | {"userId":"u1","note":"ring twice"}
            avro-evolved          | {"count":3,"userId":"u2"}
            avro-header           | {"userId":"u3","note":null}
            avro-references       | {"to":{"city":"Oslo","country":{"code":"NO"}},"origin":{"code":"SE"}}
            avro-list             | {"next":{"next":null}}
            avro-string           | "k/1"
            avro-bytes            | "AP8Q"
            protobuf              | {"userId":"u4","count":0,"address":{"city":"Oslo","country":{"code":"NO"}},"tags":[],"voucher":""}
            protobuf-nested       | {"sku":"x"}
            protobuf-header       | {"sku":"z"}
            protobuf-header-empty | {"userId":"","count":0,"tags":[]}
            json                  | {"userId":"u5","total":1.5}
            json-header           | {"userId":"u6"}
            """)
    void decodesWhatConfluentsClientEncoded(String sample, String json) throws Exception {
        assertThat(Sample.named(sample).decode(decoder)).isEqualTo(json);
    }

    @Test
    void avrosTypes() throws Exception {
        assertJson("avro-kinds", """
                {"safe": 9007199254740991, "large": "-9007199254740992", "ratio": 0.1, "nan": "NaN", "gift": true,
                 "text": "é\\"\\n😀", "blob": "+/8=", "state": "PAID", "lines": {"a": {"sku": "x"}, "b": 1, "c": null}}""");
    }

    @Test
    void avrosLogicalTypes() throws Exception {
        assertJson("avro-logical", """
                {"day": "1969-12-31", "opens": "09:00:00", "closes": "17:30:00.00025",
                 "millis": "2026-03-01T12:30:05.123Z", "micros": "2026-03-01T12:30:05.123456Z",
                 "nanos": "1969-12-31T23:59:59.999999999Z", "local": "2026-03-01T12:30:00",
                 "total": "-12345678901234567890.50", "rate": "0.00000001",
                 "id": "00000000-0000-0000-0000-000000000001", "fixedId": "00000000-0000-0000-0000-000000000002",
                 "term": "P1M2DT3.004S", "exact": "1.234", "unknown": 5}""");
    }

    @Test
    void protobufsTypes() throws Exception {
        assertJson("protobuf-kinds", """
                {"safe": 9007199254740991, "large": "-9223372036854775808", "unsigned": "18446744073709551615",
                 "smallUnsigned": 4294967295, "ratio": 0.1, "infinite": "Infinity", "blob": "+/8=",
                 "states": ["PAID", 9], "lines": {"4294967295": {"sku": "x"}}, "gift": false}""");
    }

    @Test
    void protobufsWellKnownTypes() throws Exception {
        assertJson("protobuf-known", """
                {"at": "2026-03-01T12:30:05.123456Z", "wait": "-1.5s", "name": "n",
                 "extra": {"a": [1.5, null, "x", {"b": true}]},
                 "details": [
                   {"@type": "type.googleapis.com/shop.Kinds.Line", "sku": "y"},
                   {"@type": "type.googleapis.com/google.protobuf.Timestamp", "value": "2026-03-01T12:30:05.123456Z"},
                   {"@type": "x/other.Thing", "value": "CAE="}],
                 "total": "12.30", "day": "2026-03-01", "birthday": {"year": 0, "month": 2, "day": 29},
                 "opens": "09:00:00", "price": {"currencyCode": "EUR", "units": 5, "nanos": 0}}""");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "7b7d", "00000000", "00 ffffffff", "01 00000001 00", "02 00000001 00"})
    void dataWithNoIdIsUndecodable(String hex) {
        assertUndecodable(new Sample(Sample.hex(hex), null), "not in the Schema Registry's wire format");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            avro       | 04 75              | does not match schema 1
            avro       | 04 7531 00 00      | does not match
            avro       | 04 7531 06         | does not match
            avro       | feffffff0f         | does not match
            avro-nulls | 80808080 04        | over schema-registry.max-json
            protobuf   | 02 7e              | does not match
            protobuf   | 01                 | does not match
            protobuf   | 00 0a05 61         | does not match
            protobuf   | 00 0a01 ff         | does not match
            json       | ''                 | does not match
            json       | 7b                 | does not match
            json       | 7b7d 7b7d          | does not match
            json       | 22 c080 22         | does not match
            """)
    void aBodyThatDoesNotFitIsUndecodable(String sample, String body, String detail) {
        assertUndecodable(Sample.named(sample).withBody(body), detail);
    }

    @Test
    void endlessNestingIsUndecodable() {
        assertUndecodable(Sample.named("avro-list").withBody("02".repeat(100_000)), "nested too deeply");
        assertUndecodable(Sample.named("json").withBody("5b".repeat(100_000)), "nested too deeply");
    }

    @Test
    void aDecimalCannotCostMuch() throws Exception {
        Sample known = Sample.named("protobuf-known");
        assertThat(known.withBody("0204 3209 0a0101 18ffffffff07").decode(decoder))
                .contains("\"1E-2147483647\"");
        assertUndecodable(known.withBody("0204 328420 0a8120" + "11".repeat(4097)), "a decimal of over 4096 bytes");
    }

    @Test
    void aDamagedRecordGivesJsonOrIsUndecodable() throws Exception {
        List<Sample> samples = Sample.all();
        ObjectMapper mapper = new ObjectMapper();
        int decoded = 0;
        for (long seed = 0; seed < 5000; seed++) {
            Random random = new Random(seed);
            Sample sample = samples.get(random.nextInt(samples.size()));
            byte[] data = Arrays.copyOf(sample.data(), sample.data().length + random.nextInt(2));
            int from = sample.header() == null ? 5 : 0;
            if (data.length > from) {
                data[random.nextInt(from, data.length)] = (byte) random.nextInt();
            }
            try {
                assertThat(mapper.readTree(new Sample(data, sample.header()).decode(decoder))
                                .isMissingNode())
                        .as("seed %d", seed)
                        .isFalse();
                decoded++;
            } catch (UndecodableException e) {
                assertThat(e).as("seed %d", seed).hasMessageStartingWith("it");
            }
        }
        assertThat(decoded).isBetween(500, 4500);
    }

    private static void assertJson(String sample, String expected) throws Exception {
        ObjectMapper mapper = new ObjectMapper();
        assertThat(mapper.readTree(Sample.named(sample).decode(decoder)).toString())
                .isEqualTo(mapper.readTree(expected).toString());
    }

    private static void assertUndecodable(Sample sample, String detail) {
        assertThatThrownBy(() -> sample.decode(decoder))
                .isInstanceOf(UndecodableException.class)
                .hasMessageContaining(detail);
    }
}
