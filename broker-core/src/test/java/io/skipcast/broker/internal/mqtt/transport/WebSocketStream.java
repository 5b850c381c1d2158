package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.mqtt.codec.Packets;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;

/** A connected socket whose streams go through WebSocket frames, for a client that reads only when it is told to. */
public final class WebSocketStream extends Socket {
    private final Socket socket;
    private final DataInputStream in;

    public WebSocketStream(Socket socket) throws IOException {
        this.socket = socket;
        String request = "GET /mqtt HTTP/1.1|Host: h|Upgrade: websocket|Connection: Upgrade|Sec-WebSocket-Version: 13"
                + "|Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==|Sec-WebSocket-Protocol: mqtt||";
        socket.getOutputStream().write(request.replace("|", "\r\n").getBytes(StandardCharsets.UTF_8));
        in = new DataInputStream(socket.getInputStream());
        for (int lastFour = 0; lastFour != 0x0D0A0D0A; ) {
            lastFour = lastFour << 8 | in.readUnsignedByte();
        }
    }

    @Override
    public InputStream getInputStream() {
        return new InputStream() {
            private int left;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                while (left == 0) {
                    in.readUnsignedByte();
                    int size = in.readUnsignedByte();
                    left = size == 126 ? in.readUnsignedShort() : size == 127 ? (int) in.readLong() : size;
                }
                int read = in.read(bytes, offset, Math.min(length, left));
                left -= Math.max(0, read);
                return read;
            }
        };
    }

    /** Takes writes of up to 125 bytes. */
    @Override
    public OutputStream getOutputStream() {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value});
            }

            @Override
            public void write(byte[] bytes) throws IOException {
                byte[] header = {(byte) 0x82, (byte) (0x80 | bytes.length), 0, 0, 0, 0};
                socket.getOutputStream().write(Packets.join(header, bytes));
            }
        };
    }

    @Override
    public void setSoTimeout(int millis) throws SocketException {
        socket.setSoTimeout(millis);
    }

    @Override
    public void setTcpNoDelay(boolean on) throws SocketException {
        socket.setTcpNoDelay(on);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
