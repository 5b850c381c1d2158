package io.skipcast.broker.internal.http;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Message;
import io.skipcast.broker.PluginContext;
import io.skipcast.broker.Port;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.plugin.Authorizer;
import io.skipcast.broker.plugin.Credentials;
import io.skipcast.broker.plugin.Identity;
import io.skipcast.broker.plugin.Interceptor;
import io.skipcast.broker.plugin.Verdict;
import io.skipcast.broker.testing.AnyName;
import io.skipcast.broker.testing.RawHttp;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A plugin that gives no answer refuses, but only for now. */
class PluginFailureTest {
    private static final String BROKEN_USER = "Authorization: Basic YnJva2VuOng=";
    private static final Faulty PLUGIN = new Faulty();
    private static Site site;

    private static final class Faulty extends AnyName implements Authorizer, Interceptor {
        volatile List<String> errorsWhileStarting;

        @Override
        public void start(PluginContext context) {
            int port = context.broker().port(Port.WEBSOCKET).orElseThrow();
            try (RawHttp stream = RawHttp.stream(port, "topic=a")) {
                errorsWhileStarting = List.of(
                        stream.json().getString("error"),
                        RawHttp.publish(port, "topic=a", "").json().getString("error"));
            }
        }

        @Override
        public CompletionStage<Verdict> authenticate(Credentials client) {
            return client.clientId().equals("broken") || client.username().isPresent()
                    ? failedFuture(new IOException("down"))
                    : super.authenticate(client);
        }

        @Override
        public CompletionStage<Boolean> mayPublish(Identity client, String topic) {
            return maySubscribe(client, topic);
        }

        @Override
        public CompletionStage<Boolean> maySubscribe(Identity client, String filter) {
            return switch (filter) {
                case "fails" -> failedFuture(new IOException("down"));
                case "late" -> new CompletableFuture<>();
                default -> completedFuture(!filter.equals("denied"));
            };
        }

        @Override
        public List<String> interceptFilters() {
            return List.of("intercepted");
        }

        @Override
        public CompletionStage<Optional<Message>> intercept(Identity client, Message message) {
            return failedFuture(new IOException("down"));
        }
    }

    @BeforeAll
    static void start() {
        site = new Site(broker -> broker.plugin(PLUGIN)
                .mqttPort(0)
                .set("auth.allow-anonymous", "true")
                .set("plugins.timeout", "500ms"));
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @ParameterizedTest
    @CsvSource({"fails, 503, 503", "late, 503, 503", "denied, 403, 403", "intercepted, 200, 503"})
    void onlyADenialIsFinalOverHttp(String topic, int listening, int publishing) {
        try (RawHttp stream = site.stream("topic=" + topic)) {
            assertThat(stream.status()).isEqualTo(listening);
        }
        assertThat(site.post("topic=" + topic, "").status()).isEqualTo(publishing);
    }

    @Test
    void aFailedAuthenticatorIs503() {
        try (RawHttp stream = site.stream("topic=a", BROKEN_USER)) {
            assertThat(stream.status()).isEqualTo(503);
        }
        assertThat(site.post("topic=a", "", BROKEN_USER).status()).isEqualTo(503);
    }

    @Test
    void mqttClientsGetCodesAfterWhichTheyTryAgain() {
        int port = site.broker.port(Port.MQTT).orElseThrow();
        try (RawClient refused = RawClient.open(port);
                RawClient client = RawClient.open(port).connect(Packets.hello(Version.MQTT_5, "c"))) {
            assertThat(refused.attempt(Packets.hello(Version.MQTT_5, "broken")).code())
                    .isEqualTo(0x88);
            client.send(Packets.subscribe(Version.MQTT_5, 1, new Properties(), 1, "fails", "denied"));
            assertThat(client.expect(PacketType.SUBACK).codes()).containsExactly(0x80, 0x87);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"fails", "intercepted"})
    void anMqtt3PublishIsLeftUnacknowledged(String topic) {
        int port = site.broker.port(Port.MQTT).orElseThrow();
        try (RawClient client = RawClient.open(port).connect(Packets.hello(Version.MQTT_3_1_1, "old"))) {
            client.post(Packets.post(topic, "x").qos(1));
            client.expectClosed();
        }
    }

    @Test
    void aBrokerThatIsStartingSaysSo() {
        assertThat(PLUGIN.errorsWhileStarting).containsExactly("the broker is starting", "the broker is starting");
    }
}
