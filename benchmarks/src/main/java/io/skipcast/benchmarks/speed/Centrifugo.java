package io.skipcast.benchmarks.speed;

import static io.skipcast.benchmarks.speed.KafkaToBrowsers.TOPIC;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.skipcast.benchmarks.process.Child;
import io.skipcast.benchmarks.process.Ports;
import io.skipcast.localkafka.LoopbackPorts;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** Centrifugo 6 with its own Kafka consumer, and with no history, presence or authentication to slow it. */
record Centrifugo(Child process, int port) {
    /** Names the channel of a record. */
    static final String CHANNELS_HEADER = "centrifugo-channels";

    /** Protobuf is the faster of its two encodings. */
    static final Greeting WEBSOCKET = Greeting.webSocket("/connection/websocket", "centrifuge-protobuf", commands());

    static final Greeting SSE = Greeting.sse(
            "/connection/uni_sse?cf_connect=" + URLEncoder.encode("{\"subs\":{\"" + TOPIC + "\":{}}}", UTF_8));

    private static final String CONFIG = """
            {"http_server": {"address": "%s", "port": %d},
             "usage_stats": {"disabled": true},
             "log": {"level": "warn"},
             "client": {"allow_anonymous_connect_without_token": true, "queue_max_size": 16777216, "ping_interval": "1h"},
             "channel": {"without_namespace": {"allow_subscribe_for_client": true, "allow_subscribe_for_anonymous": true}},
             "websocket": {"use_write_buffer_pool": true, "write_buffer_size": 16384, "write_timeout": "30s"},
             "uni_sse": {"enabled": true},
             "consumers": [{"name": "scores", "enabled": true, "type": "kafka",
               "kafka": {"brokers": ["%s"], "topics": ["%s"], "consumer_group": "centrifugo", "max_poll_records": 1000,
                 "publication_data_mode": {"enabled": true, "channels_header": "%s"}}}]}
            """;

    static Centrifugo start(Lab lab, String program, String kafka) throws IOException {
        int port = LoopbackPorts.next();
        Path folder = lab.newFolder("centrifugo");
        Path config = Files.writeString(
                folder.resolve("config.json"), CONFIG.formatted(Ports.HOST, port, kafka, TOPIC, CHANNELS_HEADER));
        // Like the JVM, it may fill a gigabyte before it collects garbage.
        var command = lab.pinned("env", "GOGC=off", "GOMEMLIMIT=1GiB", program, "--config", config.toString());
        return new Centrifugo(lab.start(command, folder.resolve("centrifugo.log"), port), port);
    }

    /** Two commands, each after its length: id 1 with an empty connect, and id 2 with a subscribe to the channel. */
    private static byte[] commands() {
        byte[] channel = TOPIC.getBytes(UTF_8);
        int length = channel.length;
        return ByteBuffer.allocate(12 + length)
                .put(new byte[] {4, 0x08, 1, 0x22, 0})
                .put(new byte[] {(byte) (6 + length), 0x08, 2, 0x2A, (byte) (2 + length), 0x0A, (byte) length})
                .put(channel)
                .array();
    }
}
