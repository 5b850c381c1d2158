package io.skipcast.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A server that answers every CONNECT with a redirect, however it is asked, as no Skipcast broker would. */
final class Signpost implements AutoCloseable {
    /** The placement properties of each CONNECT. */
    final List<String> asked = new CopyOnWriteArrayList<>();

    volatile String reference = "";

    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
    private final int reasonCode;

    Signpost(int reasonCode) throws IOException {
        this.reasonCode = reasonCode;
        new Thread(this::serve).start();
    }

    String address() {
        return "127.0.0.1:" + server.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    private void serve() {
        while (!server.isClosed()) {
            try (Socket socket = server.accept()) {
                answer(socket);
            } catch (IOException closed) {
                continue;
            }
        }
    }

    private void answer(Socket socket) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        in.readByte();
        int length = in.readUnsignedByte();
        length = length < 128 ? length : length - 128 + 128 * in.readUnsignedByte();
        String connect = new String(in.readNBytes(length), ISO_8859_1);
        asked.add((connect.contains("skipcast-placement\0\6scores") ? "place" : "plain")
                + (connect.contains("skipcast-stay\0\0011") ? " stay" : ""));
        byte[] text = reference.getBytes(UTF_8);
        socket.getOutputStream()
                .write(ByteBuffer.allocate(8 + text.length)
                        .put(new byte[] {0x20, (byte) (6 + text.length), 0, (byte) reasonCode})
                        .put(new byte[] {(byte) (3 + text.length), 0x1C, 0, (byte) text.length})
                        .put(text)
                        .array());
    }
}
