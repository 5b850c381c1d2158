package io.skipcast.server.bench;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.concurrent.ThreadLocalRandom;

/** WebSocket as a stream of bytes: MQTT pays no heed to where frames begin. */
final class WebSocketWire implements Wire {
    private static final int BINARY = 2;
    private static final int CLOSE = 8;
    private static final int PING = 9;
    private static final int PONG = 10;
    private static final int TWO_BYTE_LENGTH = 126;
    private static final int EIGHT_BYTE_LENGTH = 127;
    private static final int MAX_SENT_FRAME_BYTES = 32 << 10;

    private final Wire below;
    private final Buffers buffers;
    private final Carry unread = new Carry();
    private final Carry unsent = new Carry();
    private boolean upgraded;
    private long leftOfFrame;

    WebSocketWire(Wire below, InetSocketAddress address, Buffers buffers) throws IOException {
        this.below = below;
        this.buffers = buffers;
        byte[] key = new byte[16];
        ThreadLocalRandom.current().nextBytes(key);
        String host = address.getHostString();
        below.write(StandardCharsets.UTF_8.encode(String.join(
                "\r\n",
                "GET /mqtt HTTP/1.1",
                "Host: " + (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort(),
                "Upgrade: websocket",
                "Connection: Upgrade",
                "Sec-WebSocket-Key: " + Base64.getEncoder().encodeToString(key),
                "Sec-WebSocket-Protocol: mqtt",
                "Sec-WebSocket-Version: 13",
                "\r\n")));
    }

    @Override
    public void read(ByteBuffer into) throws IOException {
        ByteBuffer in = unread.restore(buffers.websocketIn);
        below.read(in);
        in.flip();
        if (!upgraded) {
            readUpgrade(in);
        }
        while (upgraded && in.hasRemaining() && (leftOfFrame > 0 || readHeader(in))) {
            int count = (int) Math.min(leftOfFrame, in.remaining());
            into.put(into.position(), in, in.position(), count).position(into.position() + count);
            in.position(in.position() + count);
            leftOfFrame -= count;
        }
        unread.keep(in);
    }

    @Override
    public void write(ByteBuffer bytes) throws IOException {
        if (!upgraded) {
            unsent.keep(bytes);
        }
        while (bytes.hasRemaining()) {
            sendFrame(BINARY, bytes, Math.min(bytes.remaining(), MAX_SENT_FRAME_BYTES));
        }
    }

    private void readUpgrade(ByteBuffer in) throws IOException {
        String response = StandardCharsets.ISO_8859_1.decode(in.duplicate()).toString();
        int end = response.indexOf("\r\n\r\n");
        if (end < 0 && response.length() < Buffers.SLACK_BYTES) {
            return;
        }
        if (end < 0 || !response.startsWith("HTTP/1.1 101")) {
            throw new IOException("no WebSocket at /mqtt: "
                    + response.substring(0, Math.min(response.length(), 100))
                            .lines()
                            .findFirst()
                            .orElse(""));
        }
        in.position(end + 4);
        upgraded = true;
        write(unsent.take());
    }

    /** Takes a data frame's header or a whole control frame, if it is all there. */
    private boolean readHeader(ByteBuffer in) throws IOException {
        if (in.remaining() < 2) {
            return false;
        }
        int opcode = in.get(in.position()) & 0x0F;
        int size = in.get(in.position() + 1) & 0x7F;
        int more = size == TWO_BYTE_LENGTH ? 2 : size == EIGHT_BYTE_LENGTH ? 8 : opcode >= CLOSE ? size : 0;
        if (in.remaining() < 2 + more) {
            return false;
        }
        in.getShort();
        switch (opcode) {
            case CLOSE -> throw new EOFException("the broker closed the WebSocket");
            case PING -> sendFrame(PONG, in, more);
            case PONG -> in.position(in.position() + more);
            default -> leftOfFrame = more == 2 ? in.getChar() : more == 8 ? in.getLong() : size;
        }
        return true;
    }

    private void sendFrame(int opcode, ByteBuffer bytes, int count) throws IOException {
        ByteBuffer out = buffers.websocketOut.clear().put((byte) (0x80 | opcode));
        out.put((byte) (0x80 | Math.min(count, TWO_BYTE_LENGTH)));
        if (count >= TWO_BYTE_LENGTH) {
            out.putShort((short) count);
        }
        int mask = ThreadLocalRandom.current().nextInt();
        out.putInt(mask);
        for (int i = 0; i < count / 4; i++) {
            out.putInt(bytes.getInt() ^ mask);
        }
        for (int i = 0; i < count % 4; i++) {
            out.put((byte) (bytes.get() ^ mask >> 24 - 8 * i));
        }
        below.write(out.flip());
    }
}
