package io.skipcast.broker.internal.mqtt.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InvalidPacketTest {
    @ParameterizedTest(name = "{3}")
    @CsvSource(delimiter = '|', textBlock = """
            MQTT_5     | 30 07 000161 03 230000                   | TOPIC_ALIAS_INVALID  | must be from 1
            MQTT_5     | 30 07 000161 03 230009                   | TOPIC_ALIAS_INVALID  | must be from 1
            MQTT_5     | 30 06 0000 03 230001                     | PROTOCOL_ERROR       | never defined
            MQTT_5     | 30 03 0000 00                            | PROTOCOL_ERROR       | neither a topic nor an alias
            MQTT_3_1_1 | 30 02 0000                               | PROTOCOL_ERROR       | neither a topic nor an alias
            MQTT_5     | 30 08 000161 04 0100 0100                | PROTOCOL_ERROR       | appears twice
            MQTT_5     | 30 06 000161 02 0102                     | PROTOCOL_ERROR       | 0 or 1
            MQTT_5     | 30 06 000161 02 0b01                     | MALFORMED_PACKET     | does not belong
            MQTT_5     | 30 09 000161 05 1100000001               | MALFORMED_PACKET     | does not belong
            MQTT_5     | 30 06 000161 02 7f00                     | MALFORMED_PACKET     | property 127
            MQTT_5     | 30 08 000161 04 08000123                 | PROTOCOL_ERROR       | response topic
            MQTT_5     | 30 04 000161 09                          | MALFORMED_PACKET     | past the end
            MQTT_5     | 30 05 000161 8000                        | MALFORMED_PACKET     | longer than it need be
            MQTT_3_1_1 | 38 03 000161                             | MALFORMED_PACKET     | duplicate
            MQTT_3_1_1 | 36 05 000161 0001                        | MALFORMED_PACKET     | QoS 3
            MQTT_3_1_1 | 32 05 000161 0000                        | PROTOCOL_ERROR       | packet id is 0
            MQTT_3_1_1 | 30 03 00012b                             | TOPIC_NAME_INVALID   | cannot hold +
            MQTT_3_1_1 | 30 03 000100                             | MALFORMED_PACKET     | NUL
            MQTT_3_1_1 | 30 04 0002c0af                           | MALFORMED_PACKET     | UTF-8
            MQTT_3_1_1 | 30 05 0003eda080                         | MALFORMED_PACKET     | UTF-8
            MQTT_3_1_1 | 30 05 0003f09f98                         | MALFORMED_PACKET     | UTF-8
            MQTT_3_1_1 | 30 03 000961                             | MALFORMED_PACKET     | past the end
            MQTT_3_1_1 | c0 8000                                  | MALFORMED_PACKET     | longer than it need be
            MQTT_3_1_1 | 30 ffffffff                              | MALFORMED_PACKET     | more than four bytes
            MQTT_3_1_1 | c0 01 00                                 | MALFORMED_PACKET     | after its last field
            MQTT_3_1_1 | 40 03 0001 00                            | MALFORMED_PACKET     | after its last field
            MQTT_3_1_1 | e0 01 00                                 | MALFORMED_PACKET     | after its last field
            MQTT_5     | 40 03 0001 92                            | PROTOCOL_ERROR       | reason code 146
            MQTT_5     | e0 01 01                                 | PROTOCOL_ERROR       | reason code 1
            MQTT_3_1_1 | 60 02 0001                               | MALFORMED_PACKET     | wrong flags
            MQTT_3_1_1 | 8a 06 0001 000161 00                     | MALFORMED_PACKET     | wrong flags
            MQTT_3_1_1 | 82 06 0001 000161 04                     | MALFORMED_PACKET     | reserved bits
            MQTT_5     | 82 07 0001 00 000161 40                  | MALFORMED_PACKET     | reserved bits
            MQTT_5     | 82 07 0001 00 000161 03                  | PROTOCOL_ERROR       | is 3
            MQTT_5     | 82 07 0001 00 000161 30                  | PROTOCOL_ERROR       | is 3
            MQTT_5     | 82 09 0001 02 0b00 000161 00             | PROTOCOL_ERROR       | cannot be 0
            MQTT_5     | 82 10 0001 00 000a2473686172652f672f61 04 | PROTOCOL_ERROR      | No Local
            MQTT_3_1_1 | 82 02 0001                               | PROTOCOL_ERROR       | no filter
            MQTT_5     | a2 03 0001 00                            | PROTOCOL_ERROR       | no filter
            MQTT_3_1_1 | 82 0a 0001 0005612f232f62 00             | TOPIC_FILTER_INVALID | last level
            MQTT_3_1_1 | 82 07 0001 0002612b 00                   | TOPIC_FILTER_INVALID | whole level
            MQTT_3_1_1 | 82 05 0001 0000 00                       | TOPIC_FILTER_INVALID | empty
            MQTT_3_1_1 | 00 00                                    | MALFORMED_PACKET     | reserved
            MQTT_3_1_1 | d0 00                                    | PROTOCOL_ERROR       | not expected
            MQTT_5     | f0 00                                    | PROTOCOL_ERROR       | not expected
            MQTT_5     | 10                                       | PROTOCOL_ERROR       | second CONNECT
            """)
    void isRefusedAfterConnect(Version version, String packet, Reason reason, String message) {
        assertRefused(new Decoded().feed(Packets.hello(version, "c").bytes()), packet, reason, message);
    }

    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', textBlock = """
            c0                                                  | PROTOCOL_ERROR               | not CONNECT
            11 0c 00044d515454 04 02 0000 0000                  | MALFORMED_PACKET             | wrong flags
            10 0c 000448545450 04 02 0000 0000                  | MALFORMED_PACKET             | not MQTT
            10 0c 00044d515454 06 02 0000 0000                  | UNSUPPORTED_PROTOCOL_VERSION | level 6
            10 0c 00044d515454 04 03 0000 0000                  | MALFORMED_PACKET             | reserved flag
            10 0c 00044d515454 04 0a 0000 0000                  | MALFORMED_PACKET             | without a will
            10 0c 00044d515454 04 22 0000 0000                  | MALFORMED_PACKET             | without a will
            10 11 00044d515454 04 1e 0000 0000 000161 0000      | MALFORMED_PACKET             | QoS 3
            10 11 00044d515454 04 06 0000 0000 000123 0000      | TOPIC_NAME_INVALID           | cannot hold +
            10 10 00044d515454 04 06 0000 0000 0000 0000        | TOPIC_NAME_INVALID           | empty
            10 0e 00044d515454 04 42 0000 0000 0000             | MALFORMED_PACKET             | without a user name
            10 0c 00044d515454 04 82 0000 0000                  | MALFORMED_PACKET             | past the end
            10 0d 00044d515454 04 02 0000 0000 00               | MALFORMED_PACKET             | after its last field
            10 10 00044d515454 05 02 0000 03 210000 0000        | PROTOCOL_ERROR               | cannot be 0
            10 12 00044d515454 05 02 0000 05 2700000000 0000    | PROTOCOL_ERROR               | cannot be 0
            10 10 00044d515454 05 02 0000 03 160000 0000        | PROTOCOL_ERROR               | without a method
            """)
    void isRefusedAsTheFirstPacket(String packet, Reason reason, String message) {
        assertRefused(new Decoded(), packet, reason, message);
    }

    private static void assertRefused(Decoded decoded, String packet, Reason reason, String message) {
        assertThatThrownBy(() -> decoded.feed(Packets.hex(packet)))
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        Violation.class,
                        violation -> assertThat(violation.reason()).isEqualTo(reason));
    }
}
