package io.skipcast.benchmarks.speed;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;

/**
 * What a page sends to subscribe.
 *
 * @param frame what follows the response to a WebSocket's upgrade, and nothing for SSE
 */
record Greeting(String request, byte[] frame) {
    static Greeting sse(String target) {
        return new Greeting(request(target, "Accept: text/event-stream\r\n"), new byte[0]);
    }

    /** The message must be under 126 bytes. */
    static Greeting webSocket(String target, String subprotocol, byte[] message) {
        String upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                + "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: " + subprotocol + "\r\n";
        // One binary frame, under a mask of zeros.
        ByteBuffer frame = ByteBuffer.allocate(6 + message.length)
                .put((byte) 0x82)
                .put((byte) (0x80 | message.length))
                .putInt(0)
                .put(message);
        return new Greeting(request(target, upgrade), frame.array());
    }

    /** MQTT 3.1.1 with a clean session at QoS 0, which are the defaults of MQTT.js. */
    static Greeting mqtt(String topic) {
        int length = topic.length();
        ByteBuffer packets = ByteBuffer.allocate(21 + length)
                .put(new byte[] {0x10, 12, 0, 4, 'M', 'Q', 'T', 'T', 4, 2, 0, 0, 0, 0})
                .put(new byte[] {(byte) 0x82, (byte) (5 + length), 0, 1, 0, (byte) length})
                .put(topic.getBytes(US_ASCII))
                .put((byte) 0);
        return webSocket("/mqtt", "mqtt", packets.array());
    }

    boolean isWebSocket() {
        return frame.length > 0;
    }

    private static String request(String target, String headers) {
        return "GET " + target + " HTTP/1.1\r\nHost: 127.0.0.1\r\n" + headers + "\r\n";
    }
}
