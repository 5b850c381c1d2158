package io.skipcast.broker.internal.mqtt.transport;

import static io.skipcast.broker.internal.mqtt.transport.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.PublishEncoder;
import io.skipcast.broker.internal.security.gate.Gatekeeper;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.vertx.core.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class FanOutMeterTest {
    @Test
    void aBurstCountsEachSubscriberOnce() {
        try (Rig rig = new Rig(Gatekeeper.OPEN, Map.of("eventLoops", 1))) {
            List<String> timed = new CopyOnWriteArrayList<>();
            rig.transport.onFanOut((topic, subscribers, nanos) -> timed.add(topic + " to " + subscribers));
            for (int i = 0; i < 3; i++) {
                rig.connect("s" + i).subscribe("busy", 0);
            }

            rig.node.execute(() -> {
                for (int i = 0; i < 50; i++) {
                    rig.publish(InternalMessage.of("busy", new byte[8], 0, false), outcome -> {});
                }
            });

            eventually(() -> assertThat(timed).containsExactly("busy to 3"));
        }
    }

    @Test
    void onlyThoseWhoAreGivenAMessageAreSubscribers() {
        try (Rig rig = new Rig(Gatekeeper.OPEN, Map.of("eventLoops", 1))) {
            List<Long> timed = new CopyOnWriteArrayList<>();
            List<PacketSender> senders = new ArrayList<>();
            rig.node
                    .run(() -> {
                        ConnectionLoop loop =
                                SenderTest.newLoop(rig, (topic, subscribers, nanos) -> timed.add(subscribers));
                        for (int i = 0; i < 5; i++) {
                            ChannelHandlerContext end = new EmbeddedChannel(new ChannelInboundHandlerAdapter())
                                    .pipeline()
                                    .lastContext();
                            ClientSocket socket =
                                    new ClientSocket(end, SocketAddress.inetSocketAddress(1883, "127.0.0.1"), false) {
                                        @Override
                                        Object frame(ByteBuf bytes) {
                                            return bytes;
                                        }
                                    };
                            loop.open(socket, end);
                            senders.add(socket.connection().sender());
                        }
                        InternalMessage message = InternalMessage.of("t", new byte[8], 0, false);

                        senders.forEach(sender -> sender.ack(PacketType.PUBACK, 1));
                        senders.get(0)
                                .publish(
                                        false,
                                        message,
                                        DeliveryOptions.of(0, false, 0),
                                        0,
                                        false,
                                        PublishEncoder.NO_ALIAS);
                        loop.output().flush();
                    })
                    .await();

            assertThat(timed).containsExactly(1L);
        }
    }
}
