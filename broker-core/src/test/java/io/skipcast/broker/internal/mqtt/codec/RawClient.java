package io.skipcast.broker.internal.mqtt.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import javax.net.ssl.SSLException;

/** A client on a blocking socket that does only what a test tells it, packet by packet. */
public final class RawClient implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 30_000;

    /** Fixed and small, so that a client that stops reading soon fills its socket. */
    private static final int RECEIVE_BUFFER_BYTES = 64 << 10;

    private final Socket socket;
    private final InputStream in;
    private final Queue<Reply> passedOver = new ArrayDeque<>();
    private Version version = Version.MQTT_5;
    private Reply connack;
    private int lastPacketId;

    public RawClient(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout(PATIENCE_MILLIS);
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream());
    }

    public static RawClient open(int port) {
        try {
            Socket socket = new Socket();
            socket.setReceiveBufferSize(RECEIVE_BUFFER_BYTES);
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            return new RawClient(socket);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends CONNECT, and returns the answer. */
    public Reply attempt(Packets.Hello hello) {
        connack = greet(hello).expect(PacketType.CONNACK);
        return connack;
    }

    /** Sends CONNECT and these packets in one write, without waiting. */
    public RawClient greet(Packets.Hello hello, byte[]... behind) {
        version = hello.version();
        return send(hello.bytes(), Packets.join(behind));
    }

    public RawClient connect(Packets.Hello hello) {
        assertThat(attempt(hello).code()).as("CONNACK %s", connack).isZero();
        return this;
    }

    public Reply connack() {
        return connack;
    }

    public RawClient send(byte[]... packets) {
        try {
            socket.getOutputStream().write(Packets.join(packets));
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends a PUBLISH without waiting, and returns its packet id. */
    public int post(Packets.Post message) {
        send(message.bytes(version, nextPacketId()));
        return lastPacketId;
    }

    /** Publishes, and sees the whole exchange succeed. */
    public RawClient publish(Packets.Post message) {
        int packetId = post(message);
        if (message.qos() == 1) {
            expectSuccess(PacketType.PUBACK, packetId);
        } else if (message.qos() == 2) {
            expectSuccess(PacketType.PUBREC, packetId);
            ack(PacketType.PUBREL, packetId).expectSuccess(PacketType.PUBCOMP, packetId);
        }
        return this;
    }

    public RawClient subscribe(String filter, int options) {
        assertThat(trySubscribe(new Properties(), options, filter)).containsExactly(options & 3);
        return this;
    }

    public List<Integer> trySubscribe(Properties properties, int options, String... filters) {
        send(Packets.subscribe(version, nextPacketId(), properties, options, filters));
        return expectSuccess(PacketType.SUBACK, lastPacketId).codes();
    }

    public List<Integer> unsubscribe(String... filters) {
        send(Packets.unsubscribe(version, nextPacketId(), filters));
        return passOverMessages()
                .expectSuccess(PacketType.UNSUBACK, lastPacketId)
                .codes();
    }

    public RawClient ack(int type, int packetId) {
        return send(Packets.ack(type, packetId));
    }

    /** Takes the next packet, which must be a PUBLISH, and sees its exchange through. */
    public Reply receive() {
        Reply message = expect(PacketType.PUBLISH);
        if (message.qos() == 1) {
            ack(PacketType.PUBACK, message.packetId());
        } else if (message.qos() == 2) {
            ack(PacketType.PUBREC, message.packetId())
                    .passOverMessages()
                    .expectSuccess(PacketType.PUBREL, message.packetId());
            ack(PacketType.PUBCOMP, message.packetId());
        }
        return message;
    }

    /** The payloads of all messages before the one that reads {@code last}. */
    public List<String> receiveUntil(String last) {
        List<String> texts = new ArrayList<>();
        for (String text = receive().text();
                !text.equals(last);
                text = receive().text()) {
            texts.add(text);
        }
        return texts;
    }

    /** Shows that the connection lives, and that the broker had sent nothing else when the ping came. */
    public RawClient ping() {
        send(Packets.PINGREQ).expect(PacketType.PINGRESP);
        return this;
    }

    /** The next packet, which must be of this type. */
    public Reply expect(int type) {
        Reply reply = type == PacketType.PUBLISH && !passedOver.isEmpty() ? passedOver.remove() : next();
        assertThat(reply).as("a packet of type %d", type).isNotNull();
        assertThat(reply.type()).as("the type of %s", reply).isEqualTo(type);
        return reply;
    }

    public Reply expectSuccess(int type, int packetId) {
        Reply reply = expect(type);
        assertThat(reply.packetId()).isEqualTo(packetId);
        assertThat(reply.code()).as("the code of %s", reply).isZero();
        return reply;
    }

    /** The broker gives this reason, if the version has a way to, and closes. */
    public void expectDisconnect(Reason reason) {
        if (version == Version.MQTT_5) {
            Reply reply = expect(PacketType.DISCONNECT);
            assertThat(reply.code()).as("the code of %s", reply).isEqualTo(reason.code());
        }
        expectClosed();
    }

    public void expectClosed() {
        assertThat(next()).as("a packet instead of the end").isNull();
    }

    /** Sends DISCONNECT, and waits for the broker to close. */
    public void disconnect() {
        send(Packets.DISCONNECT).expectClosed();
    }

    /** Waits until the next packet has begun to arrive, or the connection has ended, and leaves it unread. */
    public RawClient awaitBytes() throws IOException {
        in.mark(1);
        in.read();
        in.reset();
        return this;
    }

    /** The next packet, or null at the end of the connection. */
    public Reply next() {
        try {
            int firstByte = readByte();
            int length = 0;
            int digit = 0x80;
            for (int shift = 0; digit >= 0x80; shift += 7) {
                digit = readByte();
                length |= (digit & 0x7F) << shift;
            }
            byte[] rest = in.readNBytes(length);
            return rest.length < length ? null : Reply.parse(version, firstByte, rest);
        } catch (EOFException | SocketException | SSLException e) {
            return null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sets aside the messages that come before the next other packet. */
    private RawClient passOverMessages() {
        try {
            while (true) {
                in.mark(1);
                int firstByte = in.read();
                in.reset();
                if (firstByte >> 4 != PacketType.PUBLISH) {
                    return this;
                }
                passedOver.add(next());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private int nextPacketId() {
        lastPacketId = lastPacketId % 0xFFFF + 1;
        return lastPacketId;
    }

    private int readByte() throws IOException {
        int value = in.read();
        if (value < 0) {
            throw new EOFException();
        }
        return value;
    }
}
