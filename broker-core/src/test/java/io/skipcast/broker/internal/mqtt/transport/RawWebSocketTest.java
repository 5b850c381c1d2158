package io.skipcast.broker.internal.mqtt.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.testing.LogCapture;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What no well-behaved WebSocket library can be made to send. */
class RawWebSocketTest {
    private static final byte[] CONNECT = Packets.hello(Version.MQTT_3_1_1, "c").bytes();
    private static final byte[] MASK = {1, 2, 3, 4};
    private static final int BINARY = 0x82;
    private static final int CLOSE = 0x88;
    private static final int PING = 0x89;
    private static final int PONG = 0x8A;

    private final Rig rig = new Rig();
    private final int port = rig.transport
            .listenWebSocket(Listener.plain("127.0.0.1", 0), List.of("https://app.example"), endpoint -> request -> {})
            .await();
    private final Socket socket = new Socket();
    private DataInputStream in;

    private record Frame(int flags, byte[] payload) {}

    @AfterEach
    void close() throws IOException {
        socket.close();
        rig.close();
    }

    @ParameterizedTest
    @CsvSource({
        "/, Host: 127.0.0.1:1, 101",
        "/other, Host: 127.0.0.1:1, 404",
        "/mqtt, Host: 127.0.0.1:1|Origin: http://127.0.0.1:1, 101",
        "/mqtt, Host: mqtt.example|Origin: https://mqtt.example:443, 101",
        "/mqtt, Host: mqtt.example|Origin: http://mqtt.example:80, 101",
        "/mqtt, Host: 127.0.0.1:1|Origin: http://127.0.0.1:3000|User-Agent: Mozilla, 403",
        "/mqtt, Host: site.example:1|Origin: http://site.example:1|User-Agent: Mozilla, 403",
        "/mqtt, Host: mqtt.example|Origin: https://other.example, 403"
    })
    void anUpgradeIsJudgedByItsPathAndOrigin(String path, String headers, int status) throws IOException {
        assertThat(upgrade(path, headers)).isEqualTo(status);
    }

    @ParameterizedTest
    @CsvSource({"8500, 101", "60000, 101", "70000, 431"})
    void cookiesMayBeLargeAndARefusalIsLogged(int bytes, int status) throws IOException {
        try (LogCapture log = new LogCapture()) {
            assertThat(upgrade("/mqtt", "Host: h|Cookie: " + "c".repeat(bytes))).isEqualTo(status);
            assertThat(log.lines())
                    .filteredOn(line -> line.contains("Refused WebSocket upgrade"))
                    .hasSize(status == 101 ? 0 : 1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "82 00, 1002",
        "c2 80 00000000, 1002",
        "83 80 00000000, 1002",
        "80 80 00000000, 1002",
        "09 80 00000000, 1002",
        "89 fe 0100, 1002",
        "82 82 00000000 f000, 1002",
        "82 ff 0000000010000000 00000000 30 ffffff7f, 1009"
    })
    void anErrorClosesWithItsOwnStatus(String bytes, int status) throws IOException {
        connect(CONNECT);
        socket.getOutputStream().write(Packets.hex(bytes));
        Frame last = next();
        assertThat(last.flags()).isEqualTo(CLOSE);
        assertThat(ByteBuffer.wrap(last.payload()).getShort()).isEqualTo((short) status);
    }

    @Test
    void aFrameThatTricklesKeepsTheConnectionAlive() throws IOException {
        connect(Packets.hello(Version.MQTT_3_1_1, "c").keepAlive(1).bytes());
        byte[] upload = frame(BINARY, Packets.post("t", new byte[30]).qos(1).bytes(Version.MQTT_3_1_1, 7));
        AtomicInteger sent = new AtomicInteger();
        await().pollInterval(Duration.ofMillis(60)).until(() -> {
            socket.getOutputStream().write(upload[sent.get()]);
            return sent.incrementAndGet() == upload.length;
        });
        assertThat(next().payload()).isEqualTo(Packets.ack(PacketType.PUBACK, 7));
    }

    @Test
    void aPingDuringABacklogIsAnswered() throws IOException {
        connect(CONNECT);
        socket.getOutputStream()
                .write(frame(BINARY, Packets.subscribe(Version.MQTT_3_1_1, 1, new Properties(), 0, "t")));
        next();
        RawClient publisher = rig.connect("p");
        while (rig.queues.usedBytes() == 0) {
            publisher.publish(Packets.post("t", new byte[100_000]).qos(1));
        }
        socket.getOutputStream().write(frame(PING, new byte[] {42}));
        socket.getOutputStream().write(frame(BINARY, Packets.post("t", "seen").bytes(Version.MQTT_3_1_1, 0)));
        Rig.eventually(() -> assertThat(rig.calls).contains("publish seen"));

        Frame frame = next();
        while (frame.flags() == BINARY) {
            frame = next();
        }
        assertThat(frame.flags()).isEqualTo(PONG);
        assertThat(frame.payload()).containsExactly(42);
    }

    @Test
    void framesReadTheSameHoweverTheirBytesAreCut() {
        Random random = new Random(1);
        ByteArrayOutputStream wire = new ByteArrayOutputStream();
        ByteArrayOutputStream sent = new ByteArrayOutputStream();
        for (int size : new int[] {0, 1, 7, 125, 126, 65_535, 65_536, 9}) {
            byte[] payload = new byte[size];
            random.nextBytes(payload);
            sent.writeBytes(payload);
            wire.writeBytes(Packets.join(frame(BINARY, payload), frame(PING, "hello".getBytes(UTF_8))));
        }
        ByteBuf got = Unpooled.buffer();
        List<String> pings = new ArrayList<>();
        WebSocketFrameReader reader = new WebSocketFrameReader(new WebSocketFrameReader.Listener() {
            @Override
            public void data(ByteBuf bytes) {
                got.writeBytes(bytes);
            }

            @Override
            public void control(int opcode, byte[] payload) {
                pings.add(new String(payload, UTF_8));
            }
        });
        ByteBuf all = Unpooled.wrappedBuffer(wire.toByteArray());
        while (all.isReadable()) {
            reader.read(all.readSlice(Math.min(all.readableBytes(), 1 + random.nextInt(20))));
        }

        assertThat(ByteBufUtil.getBytes(got)).isEqualTo(sent.toByteArray());
        assertThat(pings).hasSize(8).containsOnly("hello");
    }

    private int upgrade(String path, String headers) throws IOException {
        socket.setReceiveBufferSize(64 << 10);
        socket.connect(new InetSocketAddress("127.0.0.1", port));
        socket.setSoTimeout((int) Rig.PATIENCE.toMillis());
        in = new DataInputStream(socket.getInputStream());
        String request = "GET " + path + " HTTP/1.1|" + headers
                + "|Upgrade: websocket|Connection: Upgrade|Sec-WebSocket-Version: 13"
                + "|Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==|Sec-WebSocket-Protocol: mqtt||";
        socket.getOutputStream().write(request.replace("|", "\r\n").getBytes(UTF_8));
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            head.append((char) in.readUnsignedByte());
        }
        return Integer.parseInt(head.substring(9, 12));
    }

    private void connect(byte[] packet) throws IOException {
        upgrade("/mqtt", "Host: h");
        socket.getOutputStream().write(frame(BINARY, packet));
        assertThat(next().payload()).isEqualTo(Packets.hex("20 02 00 00"));
    }

    private Frame next() throws IOException {
        int flags = in.readUnsignedByte();
        int length = in.readUnsignedByte();
        return new Frame(
                flags,
                in.readNBytes(length == 126 ? in.readUnsignedShort() : length == 127 ? (int) in.readLong() : length));
    }

    private static byte[] frame(int flags, byte[] payload) {
        ByteBuf out = Unpooled.buffer().writeByte(flags);
        if (payload.length < 126) {
            out.writeByte(0x80 | payload.length);
        } else if (payload.length <= 0xFFFF) {
            out.writeByte(0xFE).writeShort(payload.length);
        } else {
            out.writeByte(0xFF).writeLong(payload.length);
        }
        out.writeBytes(MASK);
        for (int i = 0; i < payload.length; i++) {
            out.writeByte(payload[i] ^ MASK[i % MASK.length]);
        }
        return ByteBufUtil.getBytes(out);
    }
}
