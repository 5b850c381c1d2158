package io.skipcast.benchmarks.speed;

import io.skipcast.server.bench.Names;
import io.skipcast.server.bench.Protocol;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** NATS core, which confirms nothing but a PING. */
class Nats implements Protocol {
    private static final byte[] CRLF = ascii("\r\n");
    private static final byte[] PING = ascii("PING\r\n");
    private static final byte[] PONG = ascii("PONG\r\n");

    private final Names names;
    private final byte[] publishHead;
    private final byte[] publishSize;
    private final byte[] subscribeHead;

    Nats(Names names, int payloadBytes) {
        this.names = names;
        publishHead = ascii("PUB " + names.prefix('.'));
        publishSize = ascii(" " + payloadBytes + "\r\n");
        subscribeHead = ascii("SUB " + names.prefix('.'));
    }

    @Override
    public void connect(ByteBuffer out, String clientId, boolean persistent) {
        out.put(ascii("CONNECT {\"verbose\":false,\"pedantic\":false}\r\n")).put(PING);
    }

    @Override
    public void subscribe(ByteBuffer out, int topic, int number) {
        out.put(subscribeHead);
        if (topic == ALL_TOPICS) {
            out.put((byte) '*');
        } else {
            names.putNumber(out, topic);
        }
        out.put(ascii(" " + number + "\r\n"));
    }

    @Override
    public int endSubscriptions(ByteBuffer out, int count) {
        out.put(PING);
        return 1;
    }

    @Override
    public void beginPublish(ByteBuffer out, int topic, long number) {
        names.putNumber(out.put(publishHead), topic);
        putReplySubject(out, topic);
        out.put(publishSize);
    }

    @Override
    public void endPublish(ByteBuffer out) {
        out.put(CRLF);
    }

    @Override
    public void decode(ByteBuffer in, ByteBuffer out, Listener listener) throws IOException {
        int start = in.position();
        for (int next = afterLine(in, start); next > 0; next = afterLine(in, start)) {
            if (in.get(start) == 'M') {
                int length = lastNumber(in, next - CRLF.length);
                if (next + length + CRLF.length > in.limit()) {
                    break;
                }
                receive(in, start, next, length, listener);
                next += length + CRLF.length;
            } else {
                handle(
                        StandardCharsets.UTF_8
                                .decode(in.slice(start, next - start))
                                .toString()
                                .strip(),
                        out,
                        listener);
            }
            start = next;
        }
        in.position(start);
    }

    void putReplySubject(ByteBuffer out, int topic) {}

    /** Takes a MSG, whose line and payload start at these places. */
    void receive(ByteBuffer in, int line, int payload, int length, Listener listener) throws IOException {
        listener.message(in, payload, length);
    }

    private static void handle(String line, ByteBuffer out, Listener listener) throws IOException {
        if (line.equals("PING")) {
            out.put(PONG);
        } else if (line.equals("PONG")) {
            listener.ponged();
        } else if (!line.startsWith("INFO")) {
            throw new IOException("the broker said " + line.substring(0, Math.min(line.length(), 100)));
        }
    }

    private static int afterLine(ByteBuffer in, int start) {
        for (int at = start; at < in.limit(); at++) {
            if (in.get(at) == '\n') {
                return at + 1;
            }
        }
        return -1;
    }

    private static int lastNumber(ByteBuffer in, int end) {
        int number = 0;
        for (int at = end - 1, unit = 1; in.get(at) != ' '; at--, unit *= 10) {
            number += (in.get(at) - '0') * unit;
        }
        return number;
    }

    static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }
}
