package io.skipcast.broker.internal.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.broker.internal.mqtt.codec.PacketWriter;
import io.skipcast.broker.internal.mqtt.transport.StreamFormat;
import io.skipcast.node.model.InternalMessage;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayOutputStream;

/**
 * Messages as server-sent events. An event's data is one line of JSON, so no topic or payload can end it or add a field. Each
 * event is a chunk of its own, which lets streams share the framing too.
 */
enum EventFormat implements StreamFormat {
    CHUNKED,

    /** For HTTP/1.0, which is what nginx speaks to a server unless it is told otherwise. */
    UNTIL_CLOSE;

    private static final byte[] LINE_END = {'\r', '\n'};
    private static final byte[] LAST_CHUNK = "0\r\n\r\n".getBytes(US_ASCII);

    /** More than the names and punctuation of a message's JSON. */
    private static final int JSON_OVERHEAD_BYTES = 128;

    @Override
    public int variant() {
        return ordinal();
    }

    @Override
    public byte[] body(InternalMessage message, boolean retained) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(message.weight() + JSON_OVERHEAD_BYTES);
        switch (message.topic()) {
            case PROGRESS -> {}
            case GAP ->
                out.writeBytes(JsonObject.of("reason", new String(message.payload(), UTF_8))
                        .toBuffer()
                        .getBytes());
            default -> MessageJson.write(out, message, retained);
        }
        out.write('\n');
        out.write('\n');
        out.writeBytes(chunkEnd());
        return out.toByteArray();
    }

    @Override
    public void writeHead(PacketWriter out, InternalMessage message, int bodyBytes) {
        String cursor = message.cursor();
        String head = switch (message.topic()) {
            // With no data it is no event to the page, but the browser keeps the id.
            case PROGRESS -> "id: " + cursor;
            // The empty id makes the browser forget the one that led to the gap.
            case GAP -> "event: gap\nid:\ndata: ";
            default -> cursor == null ? "data: " : "id: " + cursor + "\ndata: ";
        };
        startChunk(out, head.length() + bodyBytes - chunkEnd().length);
        out.writeBytes(head.getBytes(US_ASCII));
    }

    /** Writes lines of the stream that are no message. */
    void write(PacketWriter out, String lines) {
        byte[] bytes = lines.getBytes(UTF_8);
        startChunk(out, bytes.length);
        out.writeBytes(bytes).writeBytes(chunkEnd());
    }

    void endBody(PacketWriter out) {
        if (this == CHUNKED) {
            out.writeBytes(LAST_CHUNK);
        }
    }

    private void startChunk(PacketWriter out, int bytes) {
        if (this == CHUNKED) {
            out.writeBytes(Integer.toHexString(bytes).getBytes(US_ASCII)).writeBytes(LINE_END);
        }
    }

    private byte[] chunkEnd() {
        return this == CHUNKED ? LINE_END : new byte[0];
    }
}
