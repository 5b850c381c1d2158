package io.skipcast.server.cli;

import com.hivemq.client.mqtt.datatypes.MqttTopic;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishResult;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "pub",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Publish a message. The flags are mosquitto_pub's.")
final class PublishCommand extends MqttCommand {
    private static final int MAX_PAYLOAD_BYTES = 256 << 20;
    private static final int MAX_UNACKNOWLEDGED = 128;

    @Option(
            names = {"-t", "--topic"},
            paramLabel = "TOPIC",
            required = true,
            description = "The topic.")
    private String topic = "";

    @Option(
            names = {"-m", "--message"},
            paramLabel = "TEXT",
            description = "Send this text.")
    private @Nullable String message;

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Send this file.")
    private @Nullable Path file;

    @Option(
            names = {"-s", "--stdin-file"},
            description = "Send all of standard input.")
    private boolean wholeInput;

    @Option(
            names = {"-l", "--stdin-line"},
            description = "Send each line of standard input.")
    private boolean eachLine;

    @Option(
            names = {"-n", "--null-message"},
            description = "Send an empty message.")
    private boolean empty;

    @Option(
            names = {"-r", "--retain"},
            description = "Keep the message for later subscribers.")
    private boolean retain;

    @Override
    void run(Terminal terminal) throws IOException {
        if (Stream.of(message != null, file != null, wholeInput, eachLine, empty)
                        .filter(given -> given)
                        .count()
                != 1) {
            throw Failure.usage("say what to send with one of -m, -f, -s, -l and -n");
        }
        Mqtt5Publish template = Mqtt5Publish.builder()
                .topic(valid("-t", () -> MqttTopic.of(topic)))
                .qos(qos())
                .retain(retain)
                .build();
        Stream<byte[]> payloads = eachLine ? lines(terminal.in()) : Stream.of(payload(terminal));
        Mqtt5AsyncClient client = newClient();
        connect(client, false);
        try {
            Queue<CompletableFuture<Mqtt5PublishResult>> unacknowledged = new ArrayDeque<>();
            payloads.forEach(payload -> {
                unacknowledged.add(
                        client.publish(template.extend().payload(payload).build()));
                if (unacknowledged.size() > MAX_UNACKNOWLEDGED) {
                    confirm(unacknowledged.remove());
                }
            });
            unacknowledged.forEach(this::confirm);
        } finally {
            disconnect(client);
        }
    }

    private void confirm(CompletableFuture<Mqtt5PublishResult> publish) {
        Throwable error = publish.handle(
                        (result, failure) -> Optional.ofNullable(failure).or(() -> result.getError()))
                .join()
                .orElse(null);
        if (error != null) {
            throw new Failure("a message to " + topic + " was not accepted (" + reason(error)
                    + "); check the broker's limits and access rules");
        }
    }

    private byte[] payload(Terminal terminal) {
        if (file == null && !wholeInput) {
            return Objects.requireNonNullElse(message, "").getBytes(StandardCharsets.UTF_8);
        }
        try (InputStream in = file == null ? terminal.in() : Files.newInputStream(file)) {
            byte[] payload = in.readNBytes(MAX_PAYLOAD_BYTES);
            if (payload.length == MAX_PAYLOAD_BYTES) {
                throw Failure.usage("the message is too large; MQTT carries less than 256 MiB");
            }
            return payload;
        } catch (IOException e) {
            throw Failure.usage("cannot read " + (file == null ? "standard input" : file)
                    + "; check that it is a file that you may read");
        }
    }

    /** Latin-1 maps each byte to itself, so lines pass unchanged whatever their encoding. */
    private static Stream<byte[]> lines(InputStream in) {
        return new BufferedReader(new InputStreamReader(in, StandardCharsets.ISO_8859_1))
                .lines()
                .map(line -> line.getBytes(StandardCharsets.ISO_8859_1));
    }
}
