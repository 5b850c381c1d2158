package io.skipcast.broker.internal.mqtt.codec;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** A Jazzer target: any bytes either decode or are a {@link Violation}, and what decodes can be sent on unchanged. */
public final class PacketFuzzer {
    private PacketFuzzer() {}

    /** The first byte picks a CONNECT to put before the rest, or none. */
    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length > 0) {
            int version = input[0] & 3;
            byte[] connect = version == 3
                    ? new byte[0]
                    : Packets.hello(Version.values()[version], "c").bytes();
            accepts(Packets.join(connect, Arrays.copyOfRange(input, 1, input.length)));
        }
    }

    static boolean accepts(byte[] stream) {
        Decoded decoded = new Decoded();
        try {
            decoded.feed(stream);
            return true;
        } catch (Violation expected) {
            return false;
        } finally {
            decoded.packets.forEach(PacketFuzzer::checkForwarding);
        }
    }

    private static void checkForwarding(Object packet) {
        if (packet instanceof Decoded.Published published) {
            InternalMessage message = published.message();
            DeliveryOptions grant = DeliveryOptions.of(2, true, 0);
            PacketWriter out = new PacketWriter(64);
            int packetIdAt = PublishEncoder.writeHeader(
                    out, true, message, grant, false, PublishEncoder.NO_ALIAS, Decoded.NOW_MILLIS);
            if (packetIdAt != PublishEncoder.NO_PACKET_ID) {
                out.setShort(packetIdAt, published.packetId());
            }
            out.writeBytes(message.payload());
            Decoded again = new Decoded()
                    .feed(Packets.hello(Version.MQTT_5, "c").bytes())
                    .feed(out.toBytes());
            Decoded.Published copy = (Decoded.Published) again.packets.get(1);
            assertThat(out.size()).isEqualTo(PublishEncoder.packetBytes(message, grant));
            assertThat(fields(copy)).isEqualTo(fields(published));
        }
    }

    static List<Object> fields(Decoded.Published published) {
        InternalMessage message = published.message();
        return List.of(
                published.packetId(),
                message.topic(),
                ByteBuffer.wrap(message.topicUtf8()),
                ByteBuffer.wrap(message.payload()),
                message.qos(),
                message.retain(),
                ByteBuffer.wrap(message.properties()),
                message.expiresAtMillis());
    }
}
