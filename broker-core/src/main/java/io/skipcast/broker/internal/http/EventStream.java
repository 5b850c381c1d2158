package io.skipcast.broker.internal.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.skipcast.broker.internal.mqtt.codec.PacketWriter;
import io.skipcast.broker.internal.mqtt.transport.HttpRefusal;
import io.skipcast.broker.internal.mqtt.transport.StreamProtocol;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The response to one {@code GET /sse}, written straight to the socket, which closes with it.
 *
 * @param origin that of the page which may read it, if the request named one
 * @param fromEventSource whether the client would take any status but 200 as final
 */
record EventStream(
        EventFormat format, Duration keepAlive, @Nullable String origin, boolean fromEventSource)
        implements StreamProtocol {
    static final String MEDIA_TYPE = "text/event-stream";

    /** A client waits from once to three times this long, so that a broker's clients do not all return at once. */
    private static final int RETRY_MILLIS = 1_000;

    @Override
    public void writeOpening(PacketWriter out) {
        String framing = format == EventFormat.CHUNKED ? "Transfer-Encoding: chunked\r\n" : "";
        writeHead(
                out,
                HttpResponseStatus.OK,
                Responses.headers(origin),
                "Content-Type: " + MEDIA_TYPE + "; charset=utf-8\r\nX-Accel-Buffering: no\r\n" + framing);
        format.write(out, "retry: " + ThreadLocalRandom.current().nextInt(RETRY_MILLIS, 3 * RETRY_MILLIS) + "\n\n");
    }

    @Override
    public void writeKeepAlive(PacketWriter out) {
        format.write(out, ": keep-alive\n\n");
    }

    @Override
    public void writeEnd(PacketWriter out, HttpRefusal cause) {
        format.write(out, "event: end\ndata: " + Responses.body(cause).encode() + "\n\n");
        format.endBody(out);
    }

    @Override
    public void writeRefusal(PacketWriter out, HttpRefusal refusal) {
        if (fromEventSource && refusal.isTemporary()) {
            writeOpening(out);
            writeEnd(out, refusal);
            return;
        }
        byte[] body = Responses.body(refusal).toBuffer().getBytes();
        writeHead(
                out,
                HttpResponseStatus.valueOf(refusal.status()),
                Responses.headers(origin, refusal),
                "Content-Length: " + body.length + "\r\n");
        out.writeBytes(body);
    }

    private static void writeHead(
            PacketWriter out, HttpResponseStatus status, Map<String, String> headers, String moreLines) {
        StringBuilder head = new StringBuilder("HTTP/1.1 " + status + "\r\nConnection: close\r\n");
        headers.forEach((name, value) -> head.append(name + ": " + value + "\r\n"));
        out.writeBytes(head.append(moreLines).append("\r\n").toString().getBytes(ISO_8859_1));
    }
}
