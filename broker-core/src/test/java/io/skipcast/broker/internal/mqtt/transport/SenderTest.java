package io.skipcast.broker.internal.mqtt.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.skipcast.broker.internal.mqtt.codec.PublishEncoder;
import io.skipcast.broker.internal.security.gate.Gatekeeper;
import io.skipcast.broker.internal.security.refusal.RefusalLog;
import io.skipcast.node.model.DeliveryOptions;
import io.skipcast.node.model.InternalMessage;
import io.vertx.core.net.SocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SenderTest {
    private static final InternalMessage LARGE =
            InternalMessage.of("t", new byte[LoopOutput.LARGE_PAYLOAD_BYTES], 0, false);

    private final Rig rig = new Rig();

    /** Takes a packet's header, and has no memory for its payload. */
    private static final class TearingWire extends ClientSocket {
        TearingWire(ChannelHandlerContext pipelineEnd) {
            super(pipelineEnd, SocketAddress.inetSocketAddress(1883, "127.0.0.1"), false);
        }

        @Override
        Object frame(ByteBuf bytes) {
            if (bytes.readableBytes() == LARGE.payload().length) {
                bytes.release();
                throw new OutOfMemoryError("Direct buffer memory");
            }
            return bytes;
        }
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void nothingFollowsAPacketThatWasWrittenInPart() {
        CompletableFuture.runAsync(
                        () -> {
                            EmbeddedChannel socket = new EmbeddedChannel(new ChannelInboundHandlerAdapter());
                            ClientSocket wire =
                                    new TearingWire(socket.pipeline().lastContext());
                            ConnectionLoop loop = newLoop();
                            loop.open(wire, socket.pipeline().lastContext());
                            PacketSender sender = wire.connection().sender();

                            assertThatThrownBy(() -> sender.publish(
                                            false,
                                            LARGE,
                                            DeliveryOptions.of(0, false, 0),
                                            0,
                                            false,
                                            PublishEncoder.NO_ALIAS))
                                    .isInstanceOf(OutOfMemoryError.class);

                            assertThat(socket.isOpen()).isFalse();
                            loop.output().flush();
                        },
                        rig.node)
                .join();
    }

    @Test
    void aRefusedBufferEndsItsConnectionAndAnyOtherErrorTheBroker() {
        for (String memory : List.of("Cannot reserve 8 bytes of direct buffer memory", "Java heap space")) {
            assertThat(rig.fatal.happened()).isFalse();
            rig.node
                    .run(() -> {
                        EmbeddedChannel socket = new EmbeddedChannel(new ChannelInboundHandlerAdapter());
                        newLoop()
                                .open(
                                        new TearingWire(socket.pipeline().lastContext()),
                                        socket.pipeline().lastContext());
                        socket.pipeline().fireExceptionCaught(new OutOfMemoryError(memory));
                        rig.calls.add(socket.isOpen() ? "open" : "closed");
                    })
                    .await();
        }
        assertThat(rig.calls).containsExactly("closed", "closed");
        assertThat(rig.fatal.happened()).isTrue();
    }

    private ConnectionLoop newLoop() {
        return newLoop(rig, (topic, subscribers, nanos) -> {});
    }

    static ConnectionLoop newLoop(Rig rig, FanOutMeter.Listener timed) {
        TransportOptions options = TransportOptions.DEFAULTS;
        TransportContext services = new TransportContext(
                rig.node,
                rig,
                Gatekeeper.OPEN,
                rig.queues,
                rig.stats,
                options,
                new ConnectionLimits(options, rig.stats),
                new RefusalLog(),
                new ClientTraces());
        return new ConnectionLoop(services, rig.node, new AtomicLong(), () -> {}, timed);
    }
}
