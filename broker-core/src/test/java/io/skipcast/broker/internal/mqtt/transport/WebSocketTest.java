package io.skipcast.broker.internal.mqtt.transport;

import static io.skipcast.broker.internal.mqtt.codec.Packets.hello;
import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.node.stats.Count;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebSocketTest {
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final byte[] CONNECT = hello(Version.MQTT_3_1_1, "web").bytes();
    private static final byte[] CONNACK = Packets.hex("20 02 0000");

    private final Rig rig = new Rig();
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private final List<String> events = new CopyOnWriteArrayList<>();

    private final WebSocket.Listener listener = new WebSocket.Listener() {
        @Override
        public CompletionStage<?> onBinary(WebSocket socket, ByteBuffer data, boolean last) {
            while (data.hasRemaining()) {
                received.write(data.get());
            }
            return WebSocket.Listener.super.onBinary(socket, data, last);
        }

        @Override
        public CompletionStage<?> onPong(WebSocket socket, ByteBuffer data) {
            events.add("pong");
            return WebSocket.Listener.super.onPong(socket, data);
        }

        @Override
        public CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
            events.add("closed " + status);
            return null;
        }
    };

    @AfterEach
    void close() {
        rig.close();
    }

    /** MQTT-6.0.0-2, MQTT-6.0.0-4. */
    @Test
    void packetsNeedNotLineUpWithFrames() {
        WebSocket socket = open(listen(), HTTP.newWebSocketBuilder().subprotocols("chat", "mqtt"));
        byte[] large = post("t", new byte[300_000]).bytes(Version.MQTT_3_1_1, 0);
        byte[] stream =
                Packets.join(CONNECT, Packets.subscribe(Version.MQTT_3_1_1, 1, new Properties(), 0, "t"), large);

        socket.sendBinary(ByteBuffer.wrap(stream, 0, 3), true).join();
        socket.sendBinary(ByteBuffer.wrap(stream, 3, 30), false).join();
        socket.sendBinary(ByteBuffer.wrap(stream, 33, stream.length - 33), true).join();

        assertThat(socket.getSubprotocol()).isEqualTo("mqtt");
        awaitBytes(Packets.join(CONNACK, Packets.hex("90 03 0001 00"), large));
        socket.sendPing(ByteBuffer.allocate(1)).join();
        socket.sendClose(WebSocket.NORMAL_CLOSURE, "").join();
        Rig.eventually(() -> assertThat(events).containsExactly("pong", "closed 1000"));
        Rig.eventually(() -> assertThat(rig.calls).containsExactly("vanished"));
    }

    /** MQTT-6.0.0-1. */
    @Test
    void aTextFrameEndsTheConnection() {
        open(listen(), HTTP.newWebSocketBuilder().subprotocols("mqtt")).sendText("hello", true);

        Rig.eventually(() -> assertThat(events).containsExactly("closed 1003"));
        rig.awaitCount(Count.MALFORMED_PACKETS, 1);
    }

    @Test
    void theSubprotocolIsRequired() {
        assertRefused(listen(), HTTP.newWebSocketBuilder().subprotocols("chat"), 400);
    }

    @ParameterizedTest
    @CsvSource({
        "https://App.example/, https://app.example, true",
        "https://app.example, https://app.example.org, false",
        "https://app.example, http://localhost, false",
        "*, https://any.example, true",
        ", http://localhost:3000, true",
        ", https://any.example, false",
        ", null, false"
    })
    void onlyPagesFromAllowedOriginsConnect(String allowed, String origin, boolean admitted) {
        int port = allowed == null ? listen() : listen(allowed);
        WebSocket.Builder page = HTTP.newWebSocketBuilder().subprotocols("mqtt").header("Origin", origin);

        if (admitted) {
            open(port, page).sendBinary(ByteBuffer.wrap(CONNECT), true);
            awaitBytes(CONNACK);
        } else {
            assertRefused(port, page, 403);
            rig.awaitCount(Count.REFUSED_ORIGIN, 1);
        }
    }

    @Test
    void aSiteThatPointsItsOwnNameAtLoopbackIsRefused() throws IOException {
        try (Socket socket = new Socket("127.0.0.1", listen())) {
            String request = "GET /mqtt HTTP/1.1\r\nHost: site.example\r\nOrigin: http://site.example\r\n\r\n";
            socket.getOutputStream().write(request.getBytes(UTF_8));

            assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
                    .isEqualTo("HTTP/1.1 403");
        }
    }

    @Test
    void otherPathsGoToTheirHandler() throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + listen() + "/placement"))
                .build();

        assertThat(HTTP.send(request, HttpResponse.BodyHandlers.ofString()).body())
                .isEqualTo("/placement");
    }

    private int listen(String... origins) {
        return rig.transport
                .listenWebSocket(
                        Listener.plain("127.0.0.1", 0),
                        List.of(origins),
                        endpoint -> request -> request.response().end(request.path()))
                .await();
    }

    private WebSocket open(int port, WebSocket.Builder builder) {
        return builder.buildAsync(URI.create("ws://127.0.0.1:" + port + "/mqtt"), listener)
                .join();
    }

    private void assertRefused(int port, WebSocket.Builder builder, int status) {
        assertThatThrownBy(() -> open(port, builder))
                .cause()
                .isInstanceOfSatisfying(
                        WebSocketHandshakeException.class,
                        refusal ->
                                assertThat(refusal.getResponse().statusCode()).isEqualTo(status));
    }

    private void awaitBytes(byte[] expected) {
        Rig.eventually(() -> assertThat(received.size()).isEqualTo(expected.length));
        assertThat(received.toByteArray()).isEqualTo(expected);
    }
}
