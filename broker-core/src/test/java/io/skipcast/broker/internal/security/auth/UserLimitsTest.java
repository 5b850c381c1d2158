package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.as;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.passwords;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Version;
import io.skipcast.broker.internal.security.gate.UserQuotas;
import io.skipcast.node.stats.Stats;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UserLimitsTest extends SecuredBrokerCase {
    private static final int OVER_QUOTA = Reason.QUOTA_EXCEEDED.code();

    @BeforeEach
    void takePasswords() {
        site.file(PASSWORDS, passwords("ann", "bob")).set("auth.allow-anonymous", "true");
    }

    private static Packets.Post kept(String topic, int bytes) {
        return post(topic, new byte[bytes]).retained();
    }

    @Test
    void byDefaultAUserGetsHalfAndAnonymousClientsAreNoUser() {
        site.set("limits.connections", "8")
                .set("limits.retained", "100KiB")
                .set("limits.wills", "100KiB")
                .set("limits.session-memory", "100KiB")
                .start();
        RawClient ann = site.connect(as("ann", "a0").will(post("w", new byte[30_000])));
        assertThat(site.attempt(as("ann", "a1").will(post("w", new byte[30_000]))))
                .isEqualTo(OVER_QUOTA);
        assertThat(tryPublish(ann, kept("a", 30_000))).isZero();
        assertThat(tryPublish(ann, kept("b", 30_000))).isEqualTo(OVER_QUOTA);
        assertThat(IntStream.range(0, 50).map(i -> trySubscribe(ann, "own/" + i)))
                .startsWith(1)
                .endsWith(OVER_QUOTA);
        assertThat(site.attempt(as("ann", "a1").persistent())).isEqualTo(OVER_QUOTA);

        RawClient anonymous = site.connect(as("", "x")).subscribe("x", 1);
        assertThat(tryPublish(anonymous, kept("c", 60_000))).isZero();

        IntStream.range(1, 4).forEach(i -> site.connect(as("ann", "a" + i)));
        assertThat(site.attempt(as("ann", "a4"))).isEqualTo(OVER_QUOTA);
        site.connect(as("ann", "a3"));
        site.connect(as("bob", "b"));
        ann.disconnect();
        site.connect(as("ann", "a4"));
    }

    @Test
    void aHighLimitOfItsOwnGivesAUserNoMoreOfTheHeap() {
        site.set("limits.wills", "100KiB")
                .set("limits.session-memory", "100KiB")
                .set("limits.per-user.stored", "1GiB")
                .set("limits.per-user.subscriptions", "100000")
                .start();
        RawClient ann = site.connect(as("ann", "a0").will(post("w", new byte[30_000])));

        assertThat(site.attempt(as("ann", "a1").will(post("w", new byte[30_000]))))
                .isEqualTo(OVER_QUOTA);
        assertThat(IntStream.range(0, 100).map(i -> trySubscribe(ann, "own/" + i)))
                .endsWith(OVER_QUOTA);
        site.connect(as("bob", "b").will(post("w", new byte[30_000]))).subscribe("b", 1);
    }

    @Test
    void subscriptionsCountAcrossAUsersSessionsOfflineOnesToo() {
        site.set("limits.per-user.subscriptions", "2").start();
        site.connect(as("ann", "away").persistent()).subscribe("a", 1).disconnect();
        RawClient ann = site.connect(as("ann", "here")).subscribe("b", 1).subscribe("b", 0);
        assertThat(trySubscribe(ann, "c")).isEqualTo(OVER_QUOTA);
        site.connect(as("bob", "b")).subscribe("c", 1);
        ann.unsubscribe("b");
        ann.subscribe("c", 1);
    }

    @Test
    void whatAUserStoredCountsAfterARestartUntilItIsDeleted() {
        site.set("limits.per-user.stored", "10KiB")
                .set("data-dir", folder.resolve("data").toString())
                .start();
        assertThat(tryPublish(site.connect(as("ann", "a")), kept("a", 6000))).isZero();
        site.close();
        site.start();

        RawClient ann = site.connect(as("ann", "a"));
        assertThat(tryPublish(ann, kept("b", 6000))).isEqualTo(OVER_QUOTA);
        assertThat(site.attempt(as("ann", "w").will(post("w", new byte[6000])))).isEqualTo(OVER_QUOTA);
        assertThat(tryPublish(ann, kept("a", 6000))).isZero();
        assertThat(tryPublish(site.connect(as("bob", "b")), kept("c", 6000))).isZero();
        assertThat(tryPublish(ann, kept("a", 0))).isZero();
        assertThat(tryPublish(ann, kept("b", 6000))).isZero();
    }

    @Test
    void anAcceptedWillIsRetainedThoughItsUserIsFull() {
        site.set("limits.per-user.stored", "10KiB").start();
        RawClient watcher = site.connect(as("bob", "b")).subscribe("w", 1);
        RawClient ann = site.connect(as("ann", "a").will(kept("w", 6000).qos(1)));
        assertThat(tryPublish(ann, kept("a", 3000))).isZero();
        ann.close();
        assertThat(watcher.receive().body()).hasSize(6000);
    }

    @Test
    void aUsersConnectionsShareOneRate() {
        UserQuotas quotas = new UserQuotas(9, 2, new Stats());
        UserQuotas.Share first = quotas.take("ann", "1");
        UserQuotas.Share second = quotas.take("ann", "2");
        assertThat(List.of(
                        first.takePublish(0),
                        second.takePublish(1),
                        first.takePublish(2),
                        quotas.take("bob", "3").takePublish(2),
                        first.takePublish(1000)))
                .containsExactly(true, true, false, true, true);

        site.set("limits.per-user.publish-rate", "2").start();
        RawClient burst = site.connect(as("ann", "a"))
                .send(IntStream.rangeClosed(1, 5)
                        .mapToObj(id -> post("a", "").qos(1).bytes(Version.MQTT_5, id))
                        .toArray(byte[][]::new));
        assertThat(burst.expect(PacketType.PUBACK).packetId()).isEqualTo(1);
        assertThat(burst.expect(PacketType.PUBACK).packetId()).isEqualTo(2);
        burst.expectDisconnect(Reason.MESSAGE_RATE_TOO_HIGH);
    }

    @Test
    void aBatchTakesAllOfItsPublishesOrNone() {
        UserQuotas.Share share = new UserQuotas(9, 3, new Stats()).take("ann", "1");
        assertThat(List.of(share.takePublishes(2, 0), share.takePublishes(2, 1), share.takePublishes(1, 2)))
                .containsExactly(true, false, true);
    }

    @Test
    void reconnectingDoesNotRenewTheRate() {
        UserQuotas quotas = new UserQuotas(9, 1, new Stats());
        UserQuotas.Share first = quotas.take("ann", "1");
        assertThat(first.takePublish(0)).isTrue();
        first.release();

        assertThat(quotas.take("ann", "1").takePublish(1)).isFalse();
    }

    @Test
    void failedLoginsDelayThatNameAndNotItsNeighbours() {
        site.set("limits.login-failures", "2").start();
        for (int i = 0; i < 4; i++) {
            assertThat(site.attempt(as("", "c").login("ann", "wrong"))).isEqualTo(BAD_CREDENTIALS);
        }
        assertThat(site.count("logins.delayed")).isEqualTo(2);
        site.connect(as("bob", "b"));
        assertThat(site.count("logins.delayed")).isEqualTo(2);
        site.connect(as("ann", "a"));
        assertThat(site.count("logins.delayed")).isEqualTo(3);
    }
}
