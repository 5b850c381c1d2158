package io.skipcast.benchmarks.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The least MQTT 5 client, on a blocking socket. A client library would cost more than the broker, and be what is measured. */
public final class SocketClient implements AutoCloseable {
    private static final int CONNACK = 2;
    private static final int PUBLISH = 3;
    private static final int PUBACK = 4;
    private static final int SUBACK = 9;
    private static final int UNSUBACK = 11;
    private static final int WINDOW = 512;

    /** It is sent at QoS 1. */
    public record Will(String topic, byte[] payload) {}

    private final Socket socket = new Socket();
    private final OutputStream out;
    private final ByteBuffer in;
    private final boolean sessionPresent;
    private int packetEnd;
    private int propertiesAt;
    private int published;
    private int unacknowledged;

    /** A persistent session is resumed, and lasts for a day. No packet may be larger than {@code bufferBytes}. */
    public SocketClient(int port, String clientId, boolean persistent, int bufferBytes) throws IOException {
        this(Ports.address(port), clientId, persistent, bufferBytes);
    }

    public SocketClient(InetSocketAddress broker, String clientId, boolean persistent, int bufferBytes)
            throws IOException {
        this(broker, clientId, persistent, bufferBytes, null);
    }

    public SocketClient(
            InetSocketAddress broker, String clientId, boolean persistent, int bufferBytes, @Nullable Will will)
            throws IOException {
        socket.connect(broker);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout((int) Wait.PATIENCE.toMillis());
        out = new BufferedOutputStream(socket.getOutputStream(), bufferBytes);
        in = ByteBuffer.allocate(bufferBytes).limit(0);
        byte[] header =
                persistent ? new byte[] {5, 0, 0, 0, 5, 0x11, 0, 1, 0x51, (byte) 0x80} : new byte[] {5, 2, 0, 0, 0};
        if (will == null) {
            send(0x10, text("MQTT"), header, text(clientId));
        } else {
            header[1] |= 0b1100;
            send(0x10, text("MQTT"), header, text(clientId), new byte[1], text(will.topic), sized(will.payload));
        }
        expect(CONNACK);
        sessionPresent = in.get() == 1;
        refuseUnless(in.get() == 0, "the connection");
    }

    public boolean sessionPresent() {
        return sessionPresent;
    }

    public SocketClient subscribe(String filter, int qos) throws IOException {
        return subscribe(List.of(filter), qos);
    }

    public SocketClient subscribe(List<String> filters, int qos) throws IOException {
        sendFilters(0x82, filters, new byte[] {(byte) qos});
        expect(SUBACK);
        in.getShort();
        variableInteger();
        propertiesAt = in.position();
        for (int i = 1; i <= filters.size(); i++) {
            refuseUnless(in.get(packetEnd - i) == qos, "the subscription");
        }
        return this;
    }

    public void unsubscribe(List<String> filters) throws IOException {
        sendFilters(0xA2, filters, new byte[0]);
        expect(UNSUBACK);
    }

    /** At QoS 1. It waits only while many are unacknowledged. */
    public void publish(String topic, byte[] payload, boolean retain) throws IOException {
        int packetId = published++ % 0xFFFF + 1;
        send(retain ? 0x33 : 0x32, text(topic), new byte[] {(byte) (packetId >> 8), (byte) packetId, 0}, payload);
        if (++unacknowledged == WINDOW) {
            awaitAcknowledgements(WINDOW / 2);
        }
    }

    public void awaitAcknowledgements(int left) throws IOException {
        for (; unacknowledged > left; unacknowledged--) {
            expect(PUBACK);
            refuseUnless(packetEnd - in.position() == 2 || in.get(in.position() + 2) >= 0, "a publish");
        }
    }

    /** Acknowledges the next message, and gives a buffer whose position is at its payload until the next call. */
    public ByteBuffer receive() throws IOException {
        int header = expect(PUBLISH);
        int topicBytes = Short.toUnsignedInt(in.getShort());
        in.position(in.position() + topicBytes);
        if ((header & 0b110) != 0) {
            out.write(new byte[] {0x40, 2, in.get(), in.get()});
        }
        int propertyBytes = variableInteger();
        propertiesAt = in.position();
        return in.position(in.position() + propertyBytes);
    }

    /** The cursor of the SUBACK or the message that came last, which must be its first property. */
    public String cursor() throws IOException {
        byte[] name = text("cursor");
        refuseUnless(in.slice(propertiesAt + 1, name.length).equals(ByteBuffer.wrap(name)), "a cursor");
        int valueAt = propertiesAt + 1 + name.length;
        return new String(in.array(), valueAt + Short.BYTES, Short.toUnsignedInt(in.getShort(valueAt)), UTF_8);
    }

    /** Returns once the broker has taken all that was sent. */
    public void disconnect() throws IOException {
        send(0xE0);
        out.flush();
        socket.getInputStream().transferTo(OutputStream.nullOutputStream());
        close();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private void sendFilters(int header, List<String> filters, byte[] options) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        for (String filter : filters) {
            body.writeBytes(text(filter));
            body.writeBytes(options);
        }
        send(header, new byte[] {0, 1, 0}, body.toByteArray());
    }

    private void send(int header, byte[]... parts) throws IOException {
        out.write(header);
        int length = 0;
        for (byte[] part : parts) {
            length += part.length;
        }
        for (; length > 0x7F; length >>= 7) {
            out.write(length | 0x80);
        }
        out.write(length);
        for (byte[] part : parts) {
            out.write(part);
        }
    }

    private static byte[] text(String text) {
        return sized(text.getBytes(UTF_8));
    }

    private static byte[] sized(byte[] bytes) {
        return ByteBuffer.allocate(2 + bytes.length)
                .putShort((short) bytes.length)
                .put(bytes)
                .array();
    }

    private static void refuseUnless(boolean granted, String what) throws IOException {
        if (!granted) {
            throw new IOException("the broker refused " + what);
        }
    }

    /** Moves to the body of the next packet once all of it is here, and gives its first byte. */
    private int expect(int type) throws IOException {
        in.position(packetEnd);
        require(2);
        int header = Byte.toUnsignedInt(in.get());
        int length = variableInteger();
        require(length);
        packetEnd = in.position() + length;
        if (header >> 4 != type) {
            throw new IOException("the broker sent a packet of type " + (header >> 4) + " in place of " + type);
        }
        return header;
    }

    private int variableInteger() throws IOException {
        int value = 0;
        for (int shift = 0; ; shift += 7) {
            require(1);
            byte next = in.get();
            value |= (next & 0x7F) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    private void require(int bytes) throws IOException {
        while (in.remaining() < bytes) {
            out.flush();
            in.compact();
            int read = socket.getInputStream().read(in.array(), in.position(), in.remaining());
            if (read < 0) {
                throw new EOFException("the broker closed the connection");
            }
            in.position(in.position() + read).flip();
        }
    }
}
