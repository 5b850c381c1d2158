package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.as;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.soon;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.ClientStatus;
import io.skipcast.broker.Port;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.transport.TestIdentity;
import io.skipcast.broker.plugin.Authenticator;
import io.skipcast.broker.plugin.Credentials;
import io.skipcast.broker.plugin.Verdict;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoginTest extends SecuredBrokerCase {
    @Test
    void onlyTheRightPasswordGetsIn() {
        site.file(PASSWORDS, "\ufeff" + SecuredBroker.passwords("ann", "bob")).start();

        assertThat(site.attempt(as("ann", "a"))).isZero();
        assertThat(site.attempt(as("", "b").login("ann", "bob-secret"))).isEqualTo(BAD_CREDENTIALS);
        assertThat(site.attempt(as("", "c").login("ann", ""))).isEqualTo(BAD_CREDENTIALS);
        assertThat(site.attempt(as("", "d").login("eve", "ann-secret"))).isEqualTo(BAD_CREDENTIALS);
        assertThat(site.attempt(as("", "e"))).isEqualTo(NOT_AUTHORIZED);
        assertThat(site.count("connections.denied")).isEqualTo(4);
    }

    @Test
    void aPasswordFileIsAuthenticationButAnAclAloneIsNot() {
        site.set("bind", "0.0.0.0").file(ACL, "topic #");
        assertRefusedAtStart("auth.password-file", "auth.allow-anonymous");

        site.file(PASSWORDS, "ann:plain");
        assertRefusedAtStart(PASSWORDS, "line 1", "skipcast passwd");

        site.file(PASSWORDS, SecuredBroker.passwords("ann")).builder.check();
    }

    @Test
    void aChangedFileEndsOnlyTheConnectionsThatItConcernsAndABrokenOneChangesNothing() {
        String ann = SecuredBroker.passwords("ann");
        site.file(PASSWORDS, ann + SecuredBroker.passwords("bob", "cy")).start();
        RawClient kept = site.connect(as("ann", "a")).subscribe("wills", 1);
        RawClient removed = site.connect(as("bob", "b").will(post("wills", "bob's")));
        RawClient changed = site.connect(as("cy", "c"));

        site.write(PASSWORDS, ann + "bob:$7$101$cut");
        soon().until(() -> site.count("auth.reloads.failed") == 1);
        assertThat(site.attempt(as("cy", "c2"))).isZero();
        removed.ping();

        site.rewrite(PASSWORDS, ann + SecuredBroker.entry("cy", "new") + SecuredBroker.passwords("di"));
        removed.expectDisconnect(Reason.NOT_AUTHORIZED);
        changed.expectDisconnect(Reason.NOT_AUTHORIZED);
        assertThat(site.attempt(as("bob", "b"))).isEqualTo(BAD_CREDENTIALS);
        assertThat(site.attempt(as("", "c").login("cy", "new"))).isZero();
        site.connect(as("di", "d")).publish(post("wills", "end").qos(1));
        assertThat(kept.receiveUntil("end")).isEmpty();
    }

    @Test
    void aSlowHashDelaysNoConnectedClientAndAFullQueueSaysSo() {
        String slow = SecuredBroker.passwords("slow").replace("$101$", "$200000$");
        site.file(PASSWORDS, SecuredBroker.passwords("ann") + slow)
                .set("event-loops", "1")
                .set("limits.auth-queue", "1KiB")
                .start();
        RawClient connected = site.connect(as("ann", "a"));
        int beyondThreadsAndQueue = Runtime.getRuntime().availableProcessors() / 2 + 4;
        List<RawClient> crowd = IntStream.range(0, beyondThreadsAndQueue)
                .mapToObj(i -> RawClient.open(site.port()))
                .toList();
        crowd.forEach(client -> client.greet(as("slow", "")));

        // On the only event loop, hashing would finish each check before the next CONNECT was read.
        soon().until(() -> site.count("refused.auth.queue") > 0);
        connected.ping();
        assertThat(crowd.stream()
                        .map(client -> client.expect(PacketType.CONNACK).code()))
                .containsOnly(BAD_CREDENTIALS, UNAVAILABLE);
        crowd.forEach(RawClient::close);
    }

    @Test
    void anotherUserCannotTakeASessionByItsClientId() {
        site.file(PASSWORDS, SecuredBroker.passwords("ann", "bob"))
                .set("auth.allow-anonymous", "true")
                .start();
        RawClient owner = site.connect(as("ann", "id").persistent()).subscribe("t", 1);

        assertThat(site.attempt(as("bob", "id"))).isEqualTo(NOT_AUTHORIZED);
        owner.ping().disconnect();
        site.publish("t", "kept");
        assertThat(site.attempt(as("bob", "id").persistent())).isEqualTo(NOT_AUTHORIZED);
        assertThat(site.attempt(as("", "id"))).isEqualTo(NOT_AUTHORIZED);
        assertThat(site.connect(as("ann", "id").persistent()).receive().text()).isEqualTo("kept");
    }

    @Test
    void aPluginJudgesWhomTheFileDoesNotKnowAndTheAclStillApplies() {
        site.builder.plugin(new Authenticator() {
            @Override
            public String name() {
                return "directory";
            }

            @Override
            public CompletionStage<Verdict> authenticate(Credentials credentials) {
                return completedFuture(Verdict.allow("guest"));
            }
        });
        site.file(PASSWORDS, SecuredBroker.passwords("ann"))
                .file(ACL, "pattern write %u")
                .start();
        RawClient guest = site.connect(as("eve", "e"));

        assertThat(tryPublish(guest, post("guest", ""))).isZero();
        assertThat(tryPublish(guest, post("eve", ""))).isEqualTo(NOT_AUTHORIZED);
        assertThat(site.attempt(as("", "a").login("ann", "wrong"))).isEqualTo(BAD_CREDENTIALS);
    }

    @Test
    void aVerifiedCertificateNamesTheUserWhateverTheClientClaims() throws Exception {
        TestIdentity server = TestIdentity.create(folder, "server");
        TestIdentity device = TestIdentity.create(folder, "device");
        site.set("auth.client-certificates", "true");
        assertRefusedAtStart("tls.client-ca-file");

        site.set("mqtt.tls-port", "0")
                .set("tls.certificate-file", server.certificatePem().toString())
                .set("tls.key-file", server.keyPem().toString())
                .set("tls.client-ca-file", device.certificatePem().toString())
                .start();
        int port = site.broker.port(Port.MQTT_TLS).orElseThrow();
        try (RawClient known = new RawClient(
                        server.trustedBy(device).getSocketFactory().createSocket("127.0.0.1", port));
                RawClient stranger = new RawClient(
                        server.trustedBy(server).getSocketFactory().createSocket("127.0.0.1", port))) {
            known.connect(as("admin", "d"));
            assertThat(site.broker.clients("", 10))
                    .extracting(ClientStatus::user)
                    .containsExactly("device");
            assertThat(stranger.attempt(as("", "s")).code()).isEqualTo(NOT_AUTHORIZED);
        }
        assertThat(site.attempt(as("device", "plain"))).isEqualTo(BAD_CREDENTIALS);
    }
}
