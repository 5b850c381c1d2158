package io.skipcast.kafka;

import static io.skipcast.kafka.Rig.utf8;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordMapperTest {
    private static final RecordSource SOURCE = new RecordSource(new TopicPartition("scores", 3));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ${topic}/${partition}/${key} | {}                                  | scores/3/k
            ${json.a.b}                  | {"x": {"b": 0}, "a": {"b": "deep"}} | deep
            ${json.a.1.b}                | {"a": [{"b": 1}, {"b": 2.50}]}      | 2.50
            is-${json.a}                 | {"a": true}                         | is-true
            ${json.a}                    | \uFEFF {"a": "\\u00e9/\\n"}         | é%2F%0A
            ${json.a:-none}              | {"a": null}                         | none
            ${json.a:-none}              | {"a": ""}                           | none
            ${json.a:-none}              | {"a": {"b": 1}}                     | none
            ${json.a:-none}              | {"b": [                             | none
            ${json.a:-none}              | 7                                   | none
            ${header.h:-none}            | {}                                  | none
            """)
    void fillsInTheTemplate(String template, String value, String topic) throws Exception {
        assertThat(mapper(template)
                        .toMessage(record(utf8("k"), utf8(value)), SOURCE)
                        .topic())
                .isEqualTo(topic);
    }

    @Test
    void endlessNestingIsOnlyAMissingField() {
        byte[] value = utf8("{\"b\":" + "[".repeat(500_000));
        assertThatThrownBy(() -> mapper("${json.a}").toMessage(record(null, value), SOURCE))
                .isInstanceOf(UndeliverableException.class);
    }

    @Test
    void aFieldOfTheKeyNeedsNoValue() throws Exception {
        assertThat(mapper("users/${key.id}")
                        .toMessage(record(utf8("{\"id\": 7}"), null), SOURCE)
                        .topic())
                .isEqualTo("users/7");
    }

    @Test
    void aRecordInTheRegistrysFormatNamesTheSettingThatItNeeds() {
        byte[] framed = {0, 0, 0, 0, 1, 2, 'u'};
        ConsumerRecord<byte[], byte[]> idInHeader = record(null, new byte[] {2, 'u'});
        ConsumerRecord<byte[], byte[]> jsonWithIdInHeader = record(null, utf8("{}"));
        idInHeader.headers().add("__value_schema_id", new byte[17]);
        jsonWithIdInHeader.headers().add("__value_schema_id", new byte[17]);

        assertThatThrownBy(() -> mapper("${json.userId}").toMessage(record(null, framed), SOURCE))
                .hasMessageEndingWith("set value-format: registry");
        assertThatThrownBy(() -> mapper("${json.userId}").toMessage(idInHeader, SOURCE))
                .hasMessageEndingWith("set value-format: registry");
        assertThatThrownBy(() -> mapper("${key.userId}").toMessage(record(framed, framed), SOURCE))
                .hasMessageEndingWith("set key-format: registry");
        assertThatThrownBy(() -> mapper("${key}").toMessage(record(null, framed), SOURCE))
                .hasMessage("it has no value for ${key}");
        assertThatThrownBy(() -> mapper("${json.userId}").toMessage(jsonWithIdInHeader, SOURCE))
                .hasMessage("it has no value for ${json.userId}");
    }

    @Test
    void aRegistryFormatNamesWhatItLacks() {
        assertThatThrownBy(() -> Configs.read("in.from=scores", "in.to=t", "in.value-format=registry"))
                .hasMessageContaining("value-format: set kafka.schema-registry.url");
        assertThatThrownBy(() -> Configs.read("schema-registry.url=http://127.0.0.1:8081"))
                .hasMessageContaining("add the dependency io.skipcast:schema-registry");
    }

    @Test
    void aTombstoneNeverClearsTheFallbackOfAJsonField() {
        assertThatThrownBy(() -> mapper("${json.a:-none}").toMessage(record(utf8("k"), null), SOURCE))
                .hasMessageContaining("tombstone");
    }

    @Test
    void aJsonFieldThatIsNotUtf8IsMissing() throws Exception {
        RecordMapper mapper = mapper("${json.a:-none}");
        byte[] latin1 = "{\"a\":\"café\"}".getBytes(ISO_8859_1);
        assertThat(mapper.toMessage(record(null, latin1), SOURCE).topic()).isEqualTo("none");
        assertThat(mapper.toMessage(record(null, utf8("{\"a\":\"\\ufffd\"}")), SOURCE)
                        .topic())
                .isNotEqualTo("none");
    }

    @Test
    void aHeaderCannotPoseAsTheOffset() throws Exception {
        ConsumerRecord<byte[], byte[]> record = record(null, utf8("v"));
        record.headers()
                .add("kafka.offset", utf8("1"))
                .add("empty", null)
                .add("share", utf8("5% / 6#"))
                .add("odd", utf8("%\t"));

        assertThat(Configs.read("in.from=scores", "in.to=t", "in.headers=empty,share,odd")
                        .in()
                        .get(0)
                        .mapper()
                        .toMessage(record, SOURCE)
                        .userProperties())
                .map(property -> property.name() + "=" + property.value())
                .containsExactly(
                        "kafka.topic=scores",
                        "kafka.partition=3",
                        "kafka.offset=99",
                        "empty=",
                        "share=5% / 6#",
                        "odd=%25%09");
    }

    @Test
    void anyKeyStaysInItsLevelAndCanBeReadBack() throws Exception {
        RecordMapper mapper = mapper("${key}/x");
        List<String> pieces =
                List.of("/", "+", "#", "$", "%", "2F", "\0", "a", "é", "\u0085", "\uFFFF", "\uFFFD", "😀");
        for (long seed = 0; seed < 5000; seed++) {
            Random random = new Random(seed);
            ByteArrayOutputStream key = new ByteArrayOutputStream();
            for (int left = random.nextInt(1, 8); left > 0; left--) {
                key.writeBytes(
                        random.nextInt(3) == 0
                                ? new byte[] {(byte) random.nextInt()}
                                : utf8(pieces.get(random.nextInt(pieces.size()))));
            }
            String topic = mapper.toMessage(record(key.toByteArray(), utf8("v")), SOURCE)
                    .topic();

            assertThat(topic).as("seed %d", seed).matches("(?!\\$)[^/+#\\p{Cc}\\uFFFF]+/x");
            assertThat(percentDecoded(topic.substring(0, topic.length() - 2)))
                    .as("seed %d", seed)
                    .isEqualTo(key.toByteArray());
        }
    }

    private static byte[] percentDecoded(String level) {
        String[] parts = level.split("%", -1);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.writeBytes(utf8(parts[0]));
        for (int i = 1; i < parts.length; i++) {
            bytes.write(HexFormat.fromHexDigits(parts[i], 0, 2));
            bytes.writeBytes(utf8(parts[i].substring(2)));
        }
        return bytes.toByteArray();
    }

    private static RecordMapper mapper(String template) {
        return Configs.read("in.from=scores", "in.to=" + template).in().get(0).mapper();
    }

    private static ConsumerRecord<byte[], byte[]> record(byte[] key, byte[] value) {
        return new ConsumerRecord<>("scores", 3, 99, key, value);
    }
}
