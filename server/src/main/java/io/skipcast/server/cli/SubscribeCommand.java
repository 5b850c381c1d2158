package io.skipcast.server.cli;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperty;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscribe;
import io.skipcast.server.admin.Json;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "sub",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Subscribe, and print each message. The flags are mosquitto_sub's.")
final class SubscribeCommand extends MqttCommand {
    @Option(
            names = {"-t", "--topic"},
            paramLabel = "FILTER",
            required = true,
            description = "A topic filter. Repeats.")
    private List<String> filters = new ArrayList<>();

    @Option(
            names = {"-v", "--verbose"},
            description = "Print the topic before each message.")
    private boolean verbose;

    @Option(names = "-C", paramLabel = "COUNT", description = "Exit after this many messages.")
    private long count = Long.MAX_VALUE;

    @Option(names = "-W", paramLabel = "SECONDS", description = "Exit after this long, and fail if -C is not reached.")
    private int seconds = Integer.MAX_VALUE;

    @Option(names = "-R", description = "Leave out retained messages.")
    private boolean skipRetained;

    @Option(names = "-N", description = "Print no line break after a message.")
    private boolean noLineBreak;

    @Option(
            names = {"-c", "--disable-clean-session"},
            description = "Keep the session of -i between runs.")
    private boolean persistent;

    @Option(
            names = "--from",
            paramLabel = "START",
            description =
                    "Replay a Kafka route from now, earliest, a time back such as 10m, or a cursor. --json prints each message's cursor.")
    private @Nullable String from;

    @Option(
            names = "--where",
            paramLabel = "EXPRESSION",
            description = "Only messages that match, as in 'json.price > 10 and header.region = eu'.")
    private @Nullable String where;

    @Option(
            names = "--max-rate",
            paramLabel = "RATE",
            description =
                    "At most this many messages a second of each topic, such as 2 or 0.2. The newest always arrives.")
    private @Nullable String maxRate;

    @Mixin
    private Output output = new Output();

    private final CompletableFuture<Boolean> satisfied = new CompletableFuture<>();
    private long printed;

    @Override
    void run(Terminal terminal) {
        if (count < 1 || seconds < 1) {
            throw Failure.usage("-C and -W take a number of 1 or more");
        }
        if (persistent && clientId.isEmpty()) {
            throw Failure.usage("-c needs a client id; give one with -i");
        }
        if (persistent && from != null) {
            throw Failure.usage("--from needs no session; leave out -c");
        }
        Mqtt5UserProperties options = options();
        List<Mqtt5Subscribe> requests = filters.stream()
                .map(filter -> Mqtt5Subscribe.builder()
                        .topicFilter(valid("-t", () -> MqttTopicFilter.of(filter)))
                        .qos(qos())
                        .userProperties(options)
                        .build())
                .toList();
        Mqtt5AsyncClient client = newClient();
        // Only what was printed is acknowledged, so a kept session gets the rest next time.
        client.publishes(MqttGlobalPublishFilter.ALL, message -> receive(message, terminal.out()), true);
        connect(client, persistent);
        try {
            requests.forEach(request -> subscribe(client, request));
            awaitEnd();
        } finally {
            disconnect(client);
        }
    }

    /** Each is named as its flag is, and the broker checks the values. */
    private Mqtt5UserProperties options() {
        List<Mqtt5UserProperty> options = new ArrayList<>();
        BiConsumer<String, @Nullable String> add = (name, value) -> {
            if (value != null) {
                options.add(valid("--" + name, () -> Mqtt5UserProperty.of(name, value)));
            }
        };
        add.accept("from", from);
        add.accept("where", where);
        add.accept("max-rate", maxRate);
        return Mqtt5UserProperties.of(options);
    }

    private static void subscribe(Mqtt5AsyncClient client, Mqtt5Subscribe request) {
        try {
            client.subscribe(request).join();
        } catch (CompletionException e) {
            String remedy = request.getUserProperties().asList().stream()
                            .map(option -> "--" + option.getName() + ", ")
                            .collect(Collectors.joining())
                    + "the broker's limits and access rules";
            throw new Failure("cannot subscribe to "
                    + request.getSubscriptions().get(0).getTopicFilter() + " (" + reason(e) + "); check " + remedy);
        }
    }

    private void awaitEnd() {
        CompletableFuture.anyOf(satisfied, disconnected)
                .completeOnTimeout(false, seconds, TimeUnit.SECONDS)
                .join();
        synchronized (this) {
            if (!satisfied.complete(false)) {
                return;
            }
            if (disconnected.isDone()) {
                throw new Failure("the connection ended (" + reason(disconnected.join())
                        + "); connect again, or to another broker");
            }
            if (count != Long.MAX_VALUE) {
                throw new Failure("only " + printed + " of " + count + " messages came in " + seconds + " s");
            }
        }
    }

    private synchronized void receive(Mqtt5Publish message, PrintStream out) {
        if (satisfied.isDone()) {
            return;
        }
        if (!(skipRetained && message.isRetain())) {
            print(message, out);
            printed++;
        }
        // The check flushes, and tells when whatever reads the output has gone.
        boolean readerGone = out.checkError();
        if (!readerGone) {
            message.acknowledge();
        }
        if (readerGone || printed == count) {
            satisfied.complete(true);
        }
    }

    private void print(Mqtt5Publish message, PrintStream out) {
        if (output.isJson()) {
            out.println(Json.write(fields(message)));
            return;
        }
        if (verbose) {
            out.print(Terminal.printable(message.getTopic().toString()) + " ");
        }
        out.writeBytes(message.getPayloadAsBytes());
        if (!noLineBreak) {
            out.println();
        }
    }

    private Map<String, Object> fields(Mqtt5Publish message) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("topic", message.getTopic().toString());
        fields.put("qos", message.getQos().getCode());
        fields.put("retain", message.isRetain());
        if (from != null) {
            message.getUserProperties().asList().stream()
                    .filter(pair -> pair.getName().toString().equals("cursor"))
                    .findFirst()
                    .ifPresent(pair -> fields.put("cursor", pair.getValue().toString()));
        }
        try {
            fields.put(
                    "payload",
                    StandardCharsets.UTF_8
                            .newDecoder()
                            .decode(ByteBuffer.wrap(message.getPayloadAsBytes()))
                            .toString());
        } catch (CharacterCodingException e) {
            fields.put("payloadBase64", message.getPayloadAsBytes());
        }
        return fields;
    }
}
