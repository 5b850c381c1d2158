package io.skipcast.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hivemq.client.mqtt.MqttClientSslConfig;
import com.hivemq.client.mqtt.MqttClientTransportConfig;
import com.hivemq.client.mqtt.MqttWebSocketConfig;
import com.hivemq.client.mqtt.datatypes.MqttTopic;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserPropertiesBuilder;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5ConnectBuilder;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5WillPublish;
import io.skipcast.client.ReconnectPolicy.Wish;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a client connects with. */
record Options(
        ReconnectPolicy.Rules rules,
        Session session,
        @Nullable String placementTopic,
        @Nullable String replyTopic,
        MqttClientSslConfig tls,
        @Nullable Supplier<Credentials> credentials,
        @Nullable Mqtt5WillPublish will,
        int keepAliveSeconds,
        int receiveWindow,
        long timeoutMillis) {
    private static final String PLACEMENT = "skipcast-placement";
    private static final String STAY = "skipcast-stay";
    /** A silent broker must leave time to try others. */
    private static final int ATTEMPTS_PER_TIMEOUT = 3;

    /**
     * @param named whether the application chose the id, which another client might then use too
     * @param durable whether the session outlives the client
     */
    record Session(String clientId, boolean named, boolean durable, long expirySeconds) {}

    MqttClientTransportConfig transport(Address address) {
        long attemptMillis = Math.max(1, timeoutMillis / ATTEMPTS_PER_TIMEOUT);
        return MqttClientTransportConfig.builder()
                .serverHost(address.host())
                .serverPort(address.port())
                .sslConfig(
                        address.scheme().isSecure()
                                ? tls.extend()
                                        .handshakeTimeout(attemptMillis, MILLISECONDS)
                                        .build()
                                : null)
                .webSocketConfig(
                        address.scheme().isWebSocket()
                                ? MqttWebSocketConfig.builder()
                                        .serverPath(address.path())
                                        .handshakeTimeout(attemptMillis, MILLISECONDS)
                                        .build()
                                : null)
                .socketConnectTimeout(attemptMillis, MILLISECONDS)
                .mqttConnectTimeout(attemptMillis, MILLISECONDS)
                .build();
    }

    /** By default one that an ACL can keep to its user, with the pattern {@code replies/%u/#}. */
    MqttTopic replyTopic(@Nullable Credentials shown) {
        String user = shown == null ? "anonymous" : TopicLevel.encode(shown.user());
        return MqttTopic.of(
                replyTopic != null ? replyTopic : "replies/" + user + "/" + TopicLevel.encode(session.clientId()));
    }

    Mqtt5Connect connect(Wish wish, boolean first, @Nullable Credentials fresh) {
        Mqtt5UserPropertiesBuilder properties = Mqtt5UserProperties.builder();
        if (placementTopic != null && wish != Wish.NONE) {
            properties = properties.add(PLACEMENT, placementTopic);
            if (wish == Wish.STAY) {
                properties = properties.add(STAY, "1");
            }
        }
        Mqtt5ConnectBuilder connect = Mqtt5Connect.builder()
                .cleanStart(first && !session.durable())
                .sessionExpiryInterval(session.expirySeconds())
                .keepAlive(keepAliveSeconds)
                .willPublish(will)
                .userProperties(properties.build())
                .restrictions()
                .receiveMaximum(receiveWindow)
                // The library would go on using the alias of a publish that it failed to send.
                .sendTopicAliasMaximum(0)
                .applyRestrictions();
        if (fresh != null) {
            connect = connect.simpleAuth()
                    .username(fresh.user())
                    .password(fresh.password().getBytes(UTF_8))
                    .applySimpleAuth();
        }
        return connect.build();
    }
}
