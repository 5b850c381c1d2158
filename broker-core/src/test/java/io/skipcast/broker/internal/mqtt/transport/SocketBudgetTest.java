package io.skipcast.broker.internal.mqtt.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Broker;
import io.skipcast.broker.Message;
import io.skipcast.broker.Port;
import io.skipcast.broker.Qos;
import io.skipcast.broker.internal.concurrent.ChildJvm;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Version;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Subscribers that never read, on a broker with the default limits and little memory outside its heap. */
class SocketBudgetTest {
    /** Each is more than the operating system takes for a socket, and together they are more than the memory. */
    private static final int MESSAGES = 8;

    private static final int MESSAGE_BYTES = 5 << 20;

    @TempDir
    static Path folder;

    private static SSLContext tls;
    private static ChildJvm child;
    private static final Map<Port, Integer> PORTS = new EnumMap<>(Port.class);

    private final List<RawClient> clients = new ArrayList<>();

    /** It ends with its standard input, so it cannot outlive the test. */
    static final class Child {
        public static void main(String[] arguments) throws IOException {
            System.setErr(new PrintStream(arguments[0] + "/log", StandardCharsets.UTF_8));
            Broker broker = Broker.builder()
                    .dataDir(Path.of(arguments[0], "data"))
                    .mqttPort(0)
                    .websocketPort(0)
                    .set("mqtt.tls-port", "0")
                    .set("websocket.tls-port", "0")
                    .set("tls.certificate-file", arguments[0] + "/broker.crt")
                    .set("tls.key-file", arguments[0] + "/broker.key")
                    .set("limits.max-packet", "8MiB")
                    .set("event-loops", "1")
                    .start();
            for (int i = 0; i < MESSAGES; i++) {
                broker.publish(Message.builder("t/" + i)
                                .payload(payload(i))
                                .qos(Qos.AT_LEAST_ONCE)
                                .retain(true)
                                .build())
                        .toCompletableFuture()
                        .join();
            }
            Stream.of(Port.values())
                    .forEach(port ->
                            System.out.println(port + "=" + broker.port(port).orElse(0)));
            System.in.read();
            Runtime.getRuntime().halt(0);
        }
    }

    @BeforeAll
    static void startChild() throws Exception {
        tls = TestIdentity.create(folder, "broker").trustedBy(null);
        // Only the last tier of the compiler encrypts with the processor's own instructions.
        child = new ChildJvm(
                List.of("-Xmx256m", "-XX:MaxDirectMemorySize=32m", "-XX:TieredStopAtLevel=4"),
                Child.class,
                folder.toString());
        for (Port port : Port.values()) {
            PORTS.put(port, Integer.parseInt(child.next(port + "=")));
        }
    }

    @AfterAll
    static void stopChild() {
        child.close();
    }

    @AfterEach
    void noMemoryRanOut() throws IOException {
        clients.forEach(RawClient::close);
        assertThat(Files.readString(folder.resolve("log"))).doesNotContain("OutOf");
    }

    @ParameterizedTest
    @EnumSource(names = {"MQTT", "MQTT_TLS", "WEBSOCKET", "WEBSOCKET_TLS"})
    void thoseThatWaitForOneMessageShareItAndNoneIsCut(Port port) throws IOException {
        List<RawClient> late = new ArrayList<>();
        for (int i = 0; i < MESSAGES; i++) {
            late.add(subscribe(port, 0));
        }

        assertReceives(subscribe(port, 1), 1);
        assertReceives(late.get(0), 0);
    }

    @ParameterizedTest
    @EnumSource(names = {"MQTT", "MQTT_TLS", "WEBSOCKET", "WEBSOCKET_TLS"})
    void thoseThatHaveBeenFullForLongestMakeRoomForOneThatReads(Port port) throws IOException {
        RawClient reader = subscribe(port, 0);
        assertReceives(reader, 0);
        RawClient first = subscribe(port, 0);
        for (int i = 1; i < MESSAGES; i++) {
            subscribe(port, i);
        }

        assertReceives(reader.subscribe("t/1", 1), 1);
        first.expectClosed();
        assertThat(Files.readString(folder.resolve("log"))).contains("limits.socket-buffers");
    }

    private static void assertReceives(RawClient client, int message) {
        assertThat(Arrays.mismatch(client.receive().body(), payload(message))).isEqualTo(-1);
        client.ping();
    }

    private static byte[] payload(int message) {
        byte[] bytes = new byte[MESSAGE_BYTES];
        new SplittableRandom(message).nextBytes(bytes);
        return bytes;
    }

    /** Returns once the retained message has begun to arrive. */
    private RawClient subscribe(Port port, int message) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(64 << 10);
        socket.connect(new InetSocketAddress("127.0.0.1", PORTS.get(port)));
        if (port == Port.MQTT_TLS || port == Port.WEBSOCKET_TLS) {
            socket = tls.getSocketFactory().createSocket(socket, "127.0.0.1", PORTS.get(port), true);
        }
        RawClient client = new RawClient(
                port == Port.WEBSOCKET || port == Port.WEBSOCKET_TLS ? new WebSocketStream(socket) : socket);
        clients.add(client);
        return client.connect(Packets.hello(Version.MQTT_5, ""))
                .subscribe("t/" + message, 1)
                .awaitBytes();
    }
}
