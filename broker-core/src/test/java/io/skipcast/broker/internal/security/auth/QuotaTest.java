package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.as;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.soon;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Port;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A whole broker's quotas. The limits on connections and packets are tested with the transport. */
class QuotaTest extends SecuredBrokerCase {
    private static final int QUOTA_EXCEEDED = Reason.QUOTA_EXCEEDED.code();
    private static final byte[] PAYLOAD = new byte[3 << 10];

    @Test
    void aSubscriptionPastTheLimitIsRefusedUntilOneIsGivenUp() {
        site.set("limits.subscriptions", "2").start();
        RawClient client = site.connect(as("", "c"));

        assertThat(client.trySubscribe(new Properties(), 1, "a", "b", "c", "a"))
                .containsExactly(1, 1, QUOTA_EXCEEDED, 1);
        assertThat(site.count("refused.subscriptions")).isOne();
        client.unsubscribe("a");
        assertThat(trySubscribe(client, "c")).isOne();
    }

    @Test
    void subscriptionsAndStoredSessionsShareALimitOnTheirMemoryAndGiveItBack() {
        site.set("limits.session-memory", "2KiB").start();
        site.connect(as("", "away").persistent()).subscribe("a", 1).disconnect();
        RawClient client = site.connect(as("", "c"));

        assertThat(trySubscribe(client, "b")).isEqualTo(QUOTA_EXCEEDED);
        assertThat(site.attempt(as("", "new").persistent())).isEqualTo(QUOTA_EXCEEDED);
        assertThat(site.count("refused.session.memory")).isEqualTo(2);
        site.connect(as("", "away").persistent()).subscribe("a", 1).disconnect();

        site.connect(as("", "away"));
        assertThat(client.trySubscribe(new Properties(), 1, "b", "c", "d")).containsExactly(1, 1, QUOTA_EXCEEDED);
    }

    @Test
    void aRetainedMessagePastTheLimitIsRefusedUntilOneIsCleared() {
        site.set("limits.retained", "4KiB").start();
        RawClient client =
                site.connect(as("", "c")).publish(post("a", PAYLOAD).qos(1).retained());

        assertThat(tryPublish(client, post("b", PAYLOAD).retained())).isEqualTo(QUOTA_EXCEEDED);
        assertThat(site.count("refused.retained.bytes")).isOne();
        client.publish(post("a", "").qos(1).retained());
        assertThat(tryPublish(client, post("b", PAYLOAD).retained())).isZero();
    }

    @Test
    void anUnfinishedWebSocketFrameCountsAsAnUnfinishedPacket() throws IOException {
        site.set("websocket.port", "0").set("limits.partial-packets", "64KiB").start();
        try (Socket socket =
                new Socket("127.0.0.1", site.broker.port(Port.WEBSOCKET).orElseThrow())) {
            socket.getOutputStream().write("""
                    GET /mqtt HTTP/1.1
                    Host: localhost
                    Connection: Upgrade
                    Upgrade: websocket
                    Sec-WebSocket-Version: 13
                    Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==
                    Sec-WebSocket-Protocol: mqtt

                    """.replace("\n", "\r\n").getBytes(US_ASCII));
            assertThat(new String(socket.getInputStream().readNBytes(12), US_ASCII))
                    .isEqualTo("HTTP/1.1 101");
            socket.getOutputStream()
                    .write(Packets.join(Packets.hex("82 fe ffff 00000000 10 ffff02"), new byte[20_000]));
            soon().until(() -> site.count("refused.partial.packets") == 1);
        }
    }

    @Test
    void fullStorageRefusesOnlyWhatNeedsIt() {
        site.set("limits.stored", "1MiB").start();
        site.connect(as("", "away").persistent()).subscribe("stored", 1).disconnect();
        site.connect(as("", "large").persistent()).subscribe("large", 1).disconnect();
        RawClient client = site.connect(as("", "c"));
        soon().pollInterval(Duration.ofMillis(1))
                .until(() -> tryPublish(client, post("large", new byte[200_000])) == QUOTA_EXCEEDED);

        assertThat(tryPublish(client, post("stored", "refused"))).isEqualTo(QUOTA_EXCEEDED);
        assertThat(site.count("publishes.refused")).isEqualTo(2);
        assertThat(site.attempt(as("", "new").persistent())).isEqualTo(QUOTA_EXCEEDED);
        assertThat(site.count("refused.stored.bytes")).isOne();
        assertThat(tryPublish(client, post("live", PAYLOAD))).isZero();

        site.connect(as("", "large"));
        soon().until(() -> tryPublish(client, post("stored", "kept")) == 0);
        assertThat(site.connect(as("", "away").persistent()).receive().text()).isEqualTo("kept");
    }

    @Test
    void soDoesTheUnfinishedHeadOfARequest() throws IOException {
        site.set("websocket.port", "0").set("limits.partial-packets", "64KiB").start();
        try (Socket socket =
                new Socket("127.0.0.1", site.broker.port(Port.WEBSOCKET).orElseThrow())) {
            socket.getOutputStream().write(("GET /mqtt HTTP/1.1\r\nCookie: " + "c".repeat(20_000)).getBytes(US_ASCII));
            soon().until(() -> site.count("refused.partial.packets") == 1);
        }
    }
}
