package io.skipcast.broker.internal.mqtt.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CodecTest {
    @Test
    void packetsDecodeTheSameAtAnySplitOfTheStream() {
        for (long seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            Conversation conversation = new Conversation(random);
            byte[] stream = conversation.bytes();
            Decoded decoded = new Decoded();
            int longestPiece = 1 << seed % 12;
            for (int at = 0; at < stream.length; ) {
                int end = Math.min(stream.length, at + 1 + random.nextInt(longestPiece));
                decoded.feed(Arrays.copyOfRange(stream, at, end));
                at = end;
            }
            assertThat(decoded.packets.get(0))
                    .as("seed %d", seed)
                    .usingRecursiveComparison()
                    .isEqualTo(conversation.expected.get(0));
            assertThat(afterConnect(decoded.packets))
                    .as("seed %d", seed)
                    .isEqualTo(afterConnect(conversation.expected));
            assertThat(PacketFuzzer.accepts(stream)).as("seed %d", seed).isTrue();
        }
    }

    @Test
    void aDamagedStreamDecodesOrIsAViolationAndNothingElse() {
        int refused = 0;
        for (long seed = 0; seed < 3000; seed++) {
            Random random = new Random(seed);
            byte[] stream = new Conversation(random).bytes();
            stream[random.nextInt(Math.min(stream.length, 200))] = (byte) random.nextInt();
            try {
                refused += PacketFuzzer.accepts(stream) ? 0 : 1;
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
        assertThat(refused).isBetween(1000, 2900);
    }

    @Test
    void aRepeatedTopicIsNotDecodedAgain() {
        byte[] publish = Packets.post("a/b", "x").bytes(Version.MQTT_5, 0);
        Decoded decoded = new Decoded()
                .feed(Packets.join(Packets.hello(Version.MQTT_5, "c").bytes(), publish, publish));

        assertThat(((Decoded.Published) decoded.packets.get(2)).message().topic())
                .isSameAs(((Decoded.Published) decoded.packets.get(1)).message().topic());
    }

    @Test
    void mqtt31MayMarkAResentSubscribeAsADuplicate() {
        Decoded decoded =
                new Decoded().feed(Packets.hello(Version.MQTT_3_1, "c").bytes());

        assertThat(decoded.feed(Packets.hex("8a 06 0001 0001 61 00")).packets).hasSize(2);
    }

    @Test
    void aPublishCarriesItsAliasExpiryAndSubscriptionIds() {
        InternalMessage message = InternalMessage.of("t", new byte[0], 1, true).expiringAt(10_500);
        DeliveryOptions grant = new DeliveryOptions(2, true, List.of(1, 128), "");
        PacketWriter out = new PacketWriter(1);

        out.setShort(PublishEncoder.writeHeader(out, true, message, grant, true, -3, 1000), 0x0102);
        out.setShort(PublishEncoder.writeHeader(out, true, message, grant, false, 3, 1000), 0x0103);

        String properties = "0d 020000000a 230003 0b01 0b8001";
        assertThat(out.toBytes())
                .isEqualTo(Packets.hex("3b 13 000174 0102" + properties + "33 12 0000 0103" + properties));
    }

    @Test
    void messagePropertiesSurviveEncoding() {
        MessageProperties properties = new MessageProperties(
                true,
                "text/plain",
                "answers",
                new byte[] {0, -1},
                List.of(new UserProperty("b", "1"), new UserProperty("a", "é")));

        assertThat(MessageProperties.decode(properties.encode()))
                .usingRecursiveComparison()
                .isEqualTo(properties);
    }

    @Test
    void messagePropertiesThatMqttCannotCarryAreRefused() {
        assertThatThrownBy(new MessageProperties(false, "a\0", null, null, List.of())::encode)
                .hasMessageContaining("NUL");
        assertThatThrownBy(new MessageProperties(false, null, "a/#", null, List.of())::encode)
                .hasMessageContaining("response topic");
        assertThatThrownBy(new MessageProperties(false, null, null, new byte[65_536], List.of())::encode)
                .hasMessageContaining("65,535");
    }

    private static List<Object> afterConnect(List<Object> packets) {
        return packets.stream()
                .skip(1)
                .map(packet -> packet instanceof Decoded.Published published ? PacketFuzzer.fields(published) : packet)
                .toList();
    }
}
