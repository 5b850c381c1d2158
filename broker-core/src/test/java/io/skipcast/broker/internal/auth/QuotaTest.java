package io.skipcast.broker.internal.auth;

import static io.skipcast.broker.internal.auth.Guarded.as;
import static io.skipcast.broker.internal.auth.Guarded.soon;
import static io.skipcast.broker.internal.mqtt.Packets.post;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.Port;
import io.skipcast.broker.internal.mqtt.Packets;
import io.skipcast.broker.internal.mqtt.Properties;
import io.skipcast.broker.internal.mqtt.RawClient;
import io.skipcast.broker.internal.mqtt.Reason;
import java.io.IOException;
import java.net.Socket;
import org.junit.jupiter.api.Test;

/** A whole broker's quotas. The limits on connections and packets are tested with the transport. */
class QuotaTest extends GuardedCase {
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
            socket.getOutputStream().write(Packets.join(Packets.hex("82 fe ffff 00000000"), new byte[20_000]));
            soon().until(() -> site.count("refused.partial.packets") == 1);
        }
    }

    @Test
    void fullStorageRefusesOnlyWhatNeedsIt() {
        site.set("limits.stored", "4KiB").start();
        site.connect(as("", "away").persistent()).subscribe("stored", 1).disconnect();
        RawClient client = site.connect(as("", "c"));

        soon().until(() -> tryPublish(client, post("stored", PAYLOAD)) == QUOTA_EXCEEDED);
        assertThat(site.count("publishes.refused")).isOne();
        assertThat(site.attempt(as("", "new").persistent())).isEqualTo(QUOTA_EXCEEDED);
        assertThat(site.count("refused.stored.bytes")).isOne();
        assertThat(tryPublish(client, post("live", PAYLOAD))).isZero();
        assertThat(site.connect(as("", "away").persistent()).receive().body()).isEqualTo(PAYLOAD);
    }
}
