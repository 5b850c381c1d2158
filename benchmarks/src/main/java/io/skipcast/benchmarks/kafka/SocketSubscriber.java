package io.skipcast.benchmarks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;

/** The least MQTT 5 subscriber. A client library would cost more than the broker, and be what is measured. */
final class SocketSubscriber implements AutoCloseable {
    private static final int PUBLISH = 3;
    private static final int SUBACK = 9;

    /** Version 5, a clean start, no keep-alive, no properties, and the client id "s". */
    private static final byte[] CONNECT = {0x10, 14, 0, 4, 'M', 'Q', 'T', 'T', 5, 2, 0, 0, 0, 0, 1, 's'};

    private final Socket socket;
    private final ByteBuffer in = ByteBuffer.allocate(256 << 10).limit(0);
    private final ByteBuffer acks = ByteBuffer.allocate(in.capacity());
    private int packetEnd;

    SocketSubscriber(int port, String filter, int qos) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout((int) Reader.PATIENCE.toMillis());
        byte[] name = filter.getBytes(UTF_8);
        ByteBuffer subscribe = ByteBuffer.allocate(8 + name.length)
                .put(new byte[] {(byte) 0x82, (byte) (6 + name.length), 0, 1, 0})
                .putShort((short) name.length)
                .put(name)
                .put((byte) qos);
        socket.getOutputStream().write(CONNECT);
        nextPacket();
        socket.getOutputStream().write(subscribe.array());
        if (nextPacket() >> 4 != SUBACK || in.get(packetEnd - 1) != qos) {
            throw new IOException("the broker refused the subscription");
        }
    }

    void read(Tally tally) throws IOException {
        while (!tally.isComplete()) {
            int header = nextPacket();
            if (header >> 4 != PUBLISH) {
                throw new IOException("the broker sent a packet of type " + (header >> 4));
            }
            int topicBytes = Short.toUnsignedInt(in.getShort());
            in.position(in.position() + topicBytes);
            if ((header & 0b110) != 0) {
                acks.putShort((short) 0x4002).putShort(in.getShort());
            }
            int propertyBytes = variableInteger();
            tally.add(in, in.position() + propertyBytes);
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    /** Moves to the body of the next packet once all of it is here, and gives its first byte. */
    private int nextPacket() throws IOException {
        in.position(packetEnd);
        require(2);
        int header = Byte.toUnsignedInt(in.get());
        int length = variableInteger();
        require(length);
        packetEnd = in.position() + length;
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
            socket.getOutputStream().write(acks.array(), 0, acks.position());
            acks.clear();
            in.compact();
            int read = socket.getInputStream().read(in.array(), in.position(), in.remaining());
            if (read < 0) {
                throw new EOFException("the broker closed the connection");
            }
            in.position(in.position() + read).flip();
        }
    }
}
