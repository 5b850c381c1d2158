package io.skipcast.server.cli;

import com.hivemq.client.mqtt.MqttClientSslConfig;
import com.hivemq.client.mqtt.MqttClientSslConfigBuilder;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.Mqtt5ClientBuilder;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5DisconnectException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubRecException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5SubAckException;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5ConnectBuilder;
import io.skipcast.broker.internal.standalone.BrokerFiles;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that is an MQTT 5 client, with the connection flags of Mosquitto's tools. */
abstract class MqttCommand extends Subcommand {
    @Option(
            names = {"-h", "--host"},
            paramLabel = "HOST",
            description = "The broker (default: 127.0.0.1).")
    private String host = "127.0.0.1";

    @Option(
            names = {"-p", "--port"},
            paramLabel = "PORT",
            description = "Its port (default: 1883, or 8883 with TLS).")
    private @Nullable Integer port;

    @Option(
            names = {"-q", "--qos"},
            paramLabel = "QOS",
            description = "0, 1 or 2 (default: 0).")
    private int qos;

    @Option(
            names = {"-i", "--id"},
            paramLabel = "ID",
            description = "The client id (default: one from the broker).")
    String clientId = "";

    @Option(
            names = {"-u", "--username"},
            paramLabel = "USER",
            description = "The user name.")
    private @Nullable String user;

    @Option(
            names = {"-P", "--pw"},
            paramLabel = "PASSWORD",
            description = "The password.")
    private @Nullable String password;

    @Option(names = "--cafile", paramLabel = "FILE", description = "Use TLS, and trust these PEM certificates.")
    private @Nullable Path caFile;

    @Option(names = "--cert", paramLabel = "FILE", description = "The client's PEM certificate.")
    private @Nullable Path certificateFile;

    @Option(names = "--key", paramLabel = "FILE", description = "Its private key.")
    private @Nullable Path keyFile;

    /** Completes, with the cause, when the connection ends. */
    final CompletableFuture<Throwable> disconnected = new CompletableFuture<>();

    MqttQos qos() {
        MqttQos level = MqttQos.fromCode(qos);
        if (level == null) {
            throw Failure.usage("-q is 0, 1 or 2, not " + qos);
        }
        return level;
    }

    Mqtt5AsyncClient newClient() {
        int serverPort = port != null ? port : caFile == null ? 1883 : 8883;
        if (serverPort < 1 || serverPort > 65_535 || host.isBlank()) {
            throw Failure.usage("-h takes a host, and -p a port from 1 to 65535");
        }
        Mqtt5ClientBuilder builder = Mqtt5Client.builder()
                .serverHost(host)
                .serverPort(serverPort)
                .sslConfig(tls())
                .addDisconnectedListener(context -> disconnected.complete(context.getCause()));
        return valid("-i", () -> builder.identifier(clientId)).buildAsync();
    }

    void connect(Mqtt5AsyncClient client, boolean persistent) {
        try {
            client.connect(valid("-u or -P", () -> login(persistent))).join();
        } catch (CompletionException e) {
            throw new Failure("cannot connect to " + host + ":"
                    + client.getConfig().getServerPort() + " (" + reason(e) + "); " + remedy(e));
        }
    }

    private static String remedy(Throwable failure) {
        if (failure instanceof Mqtt5ConnAckException) {
            return "check -u, -P and -i";
        } else if (failure instanceof SSLException || failure instanceof ClosedChannelException) {
            return "check that both sides use TLS or neither, the certificates, and the name in -h";
        }
        return failure.getCause() != null
                ? remedy(failure.getCause())
                : "check that a broker runs there, or name one with -h and -p";
    }

    /** Says goodbye if the connection is still up, and waits for its end. */
    static void disconnect(Mqtt5AsyncClient client) {
        client.disconnect().exceptionally(alreadyClosed -> null).join();
    }

    /** Makes a usage error of the client library's own check of a flag. */
    static <T> T valid(String flag, Supplier<T> parse) {
        try {
            return parse.get();
        } catch (IllegalArgumentException e) {
            throw Failure.usage(flag + ": " + e.getMessage());
        }
    }

    /** The broker's reason code in words, or else the innermost cause. */
    static String reason(Throwable failure) {
        if (failure instanceof Mqtt5ConnAckException e) {
            return words(e.getMqttMessage().getReasonCode(), e.getMqttMessage().getReasonString());
        } else if (failure instanceof Mqtt5PubAckException e) {
            return words(e.getMqttMessage().getReasonCode(), e.getMqttMessage().getReasonString());
        } else if (failure instanceof Mqtt5PubRecException e) {
            return words(e.getMqttMessage().getReasonCode(), e.getMqttMessage().getReasonString());
        } else if (failure instanceof Mqtt5SubAckException e) {
            return words(
                    e.getMqttMessage().getReasonCodes().get(0),
                    e.getMqttMessage().getReasonString());
        } else if (failure instanceof Mqtt5DisconnectException e) {
            return words(e.getMqttMessage().getReasonCode(), e.getMqttMessage().getReasonString());
        } else if (failure instanceof ClosedChannelException) {
            return "the connection was closed";
        }
        return failure.getCause() != null
                ? reason(failure.getCause())
                : Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    }

    private static String words(Enum<?> code, Optional<?> detail) {
        String name = code.name().toLowerCase(Locale.ROOT).replace('_', ' ');
        return name
                + detail.map(Object::toString)
                        .filter(text -> !text.equals(name))
                        .map(text -> ": " + text)
                        .orElse("");
    }

    private Mqtt5Connect login(boolean persistent) {
        Mqtt5ConnectBuilder connect = Mqtt5Connect.builder();
        if (persistent) {
            connect = connect.cleanStart(false).noSessionExpiry();
        }
        if (user != null && password != null) {
            connect = connect.simpleAuth()
                    .username(user)
                    .password(password.getBytes(StandardCharsets.UTF_8))
                    .applySimpleAuth();
        } else if (user != null) {
            connect = connect.simpleAuth().username(user).applySimpleAuth();
        } else if (password != null) {
            connect = connect.simpleAuth()
                    .password(password.getBytes(StandardCharsets.UTF_8))
                    .applySimpleAuth();
        }
        return connect.build();
    }

    private @Nullable MqttClientSslConfig tls() {
        if ((certificateFile == null) != (keyFile == null) || (keyFile != null && caFile == null)) {
            throw Failure.usage("--cert and --key go together, and with --cafile");
        }
        if (caFile == null) {
            return null;
        }
        // Only for its PEM readers, which know every kind of key.
        Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
        try {
            MqttClientSslConfigBuilder tls = MqttClientSslConfig.builder()
                    .trustManagerFactory(
                            new PemTrustOptions().addCertValue(pem(caFile)).getTrustManagerFactory(vertx));
            if (certificateFile != null && keyFile != null) {
                tls = tls.keyManagerFactory(new PemKeyCertOptions()
                        .addCertValue(pem(certificateFile))
                        .addKeyValue(pem(keyFile))
                        .getKeyManagerFactory(vertx));
            }
            return tls.build();
        } catch (Exception e) {
            throw Failure.usage(
                    "cannot read the TLS files (" + e.getMessage() + "); --cafile, --cert and --key take PEM files");
        } finally {
            vertx.close().await();
        }
    }

    private static Buffer pem(Path file) throws IOException {
        return Buffer.buffer(BrokerFiles.readText(file));
    }
}
