package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.as;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jwt.JWTClaimsSet;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.PacketWriter;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Version;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TokenRightsTest extends TokenCase {
    private static final String RENEW = "$skipcast/token";

    @BeforeEach
    void takeTokens() {
        site.file(SECRET_FILE, SECRET).set("auth.jwt.audience", "mqtt").set("auth.jwt.acl-claim", "acl");
    }

    /** Each rule reads "PERMISSION ACTION TOPIC". */
    private static JWTClaimsSet.Builder rights(String... rules) {
        return claims().claim(
                        "acl",
                        Stream.of(rules)
                                .map(rule -> rule.split(" ", 3))
                                .map(words -> Map.of("permission", words[0], "action", words[1], "topic", words[2]))
                                .toList());
    }

    private static String token(JWTClaimsSet.Builder claims) throws JOSEException {
        return signWithSecret(SECRET, claims);
    }

    private static byte[] auth(String method, String token) {
        byte[] properties = new Properties()
                .add(Property.AUTHENTICATION_METHOD, method)
                .add(Property.AUTHENTICATION_DATA, token.getBytes(UTF_8))
                .encode();
        byte[] body = new PacketWriter(64)
                .writeByte(0x19)
                .writeVarInt(properties.length)
                .writeBytes(properties)
                .toBytes();
        return new PacketWriter(64)
                .writeByte(0xF0)
                .writeVarInt(body.length)
                .writeBytes(body)
                .toBytes();
    }

    @Test
    void aDenialInTheTokenOrTheFileWinsAndEitherMayGrant() throws Exception {
        site.file(ACL, "pattern readwrite file/#\npattern deny token/secret\n").start();
        RawClient client = site.connect(bearing(
                token(rights("allow all token/#", "deny publish file/locked", "allow publish users/${username}/#")
                        .subject("a/+"))));

        for (String topic : List.of("file/x", "token/x", "users/a%2F%2B/x")) {
            assertThat(tryPublish(client, post(topic, ""))).as(topic).isZero();
        }
        for (String topic : List.of("file/locked", "token/secret", "users/a/b/x", "other")) {
            assertThat(tryPublish(client, post(topic, ""))).as(topic).isEqualTo(NOT_AUTHORIZED);
        }
        assertThat(trySubscribe(client, "users/#")).isEqualTo(NOT_AUTHORIZED);
        client.subscribe("#", 1);
        site.publish("token/secret", "hidden");
        site.publish("file/locked", "readable");
        site.publish("token/x", "end");
        assertThat(client.receiveUntil("end")).containsExactly("readable");
    }

    @Test
    void aMissingClaimGrantsNothingAndAnUnclearOneIsRefused() throws Exception {
        site.start();
        assertThat(trySubscribe(site.connect(bearing(token(claims()))), "a")).isEqualTo(NOT_AUTHORIZED);
        for (JWTClaimsSet.Builder bad : List.of(
                claims().claim("acl", "all"),
                claims().claim(
                                "acl",
                                List.of(Map.of("permission", "allow", "action", "all", "topic", "a", "retain", false))),
                rights("permit all a"),
                rights("deny read a"),
                rights("deny all a/#/b"),
                rights("deny all ${user}"),
                rights("deny all eq a"))) {
            assertThat(site.attempt(bearing(token(bad)))).isEqualTo(BAD_CREDENTIALS);
        }
    }

    @Test
    void aRenewalChangesRightsAndExpiryAtOnce() throws Exception {
        site.start();
        RawClient client = site.connect(bearing(token(rights("allow all a")))).subscribe("#", 1);
        client.publish(post("a", "before").qos(0));
        assertThat(client.receive().text()).isEqualTo("before");

        assertThat(tryPublish(client, post(RENEW, token(rights("allow all #").subject("bob")))))
                .isEqualTo(NOT_AUTHORIZED);
        assertThat(tryPublish(client, post(RENEW, "nonsense"))).isEqualTo(NOT_AUTHORIZED);
        assertThat(tryPublish(client, post("b", ""))).isEqualTo(NOT_AUTHORIZED);

        client.publish(post(RENEW, token(rights("allow all b"))).qos(2));
        assertThat(tryPublish(client, post("a", ""))).isEqualTo(NOT_AUTHORIZED);
        site.publish("a", "lost right");
        site.publish("b", "end");
        assertThat(client.receiveUntil("end")).isEmpty();

        client.publish(post(RENEW, token(rights().expirationTime(in(3)))).qos(1));
        client.expectDisconnect(Reason.MAXIMUM_CONNECT_TIME);
    }

    @Test
    void aRenewalOutlivesTheFirstToken() throws Exception {
        site.start();
        String brief = token(rights("allow all a").expirationTime(in(3)));
        RawClient renewed = site.connect(bearing(brief));
        renewed.publish(post(RENEW, token(rights("allow all a"))).qos(1));

        // This one shows that the first token's time has come, and that the broker has looked.
        site.connect(bearing(token(rights().expirationTime(in(4))))).expectDisconnect(Reason.MAXIMUM_CONNECT_TIME);

        assertThat(site.attempt(bearing(brief))).isEqualTo(BAD_CREDENTIALS);
        assertThat(tryPublish(renewed, post("a", ""))).isZero();
    }

    @Test
    void aFloodOfRenewalsIsRefusedAndTheTokenHolds() throws Exception {
        site.start();
        String token = token(rights("allow all a"));
        RawClient client = site.connect(bearing(token));

        IntStream.range(0, 100).forEach(i -> client.post(post(RENEW, token).qos(1)));

        assertThat(IntStream.range(0, 100)
                        .map(i -> client.expect(PacketType.PUBACK).code()))
                .startsWith(0, 0, 0, 0, 0)
                .containsOnly(0, Reason.IMPLEMENTATION_SPECIFIC_ERROR.code());
        assertThat(tryPublish(client, post("a", ""))).isZero();
    }

    @Test
    void aWillFollowsItsRightOnATakeoverAndAKick() throws Exception {
        site.file(ACL, "pattern write file").start();
        String allowed = token(rights("allow all gone"));
        RawClient watcher = site.connect(bearing(allowed)).subscribe("gone", 1);
        Map<String, RawClient> clients = new HashMap<>();
        for (String id : List.of("taken", "kicked", "restored")) {
            clients.put(
                    id,
                    site.connect(as("", id)
                                    .login("x", allowed)
                                    .will(post("gone", id).qos(1)))
                            .publish(post(RENEW, token(rights())).qos(1)));
        }
        clients.get("restored").publish(post(RENEW, allowed).qos(1));

        site.connect(as("", "taken").login("x", allowed));
        site.broker.disconnect("kicked");
        site.broker.disconnect("restored");

        assertThat(watcher.receiveUntil("restored")).isEmpty();
    }

    @Test
    void aWillWhoseRightTheFileTookAwayIsDropped() throws Exception {
        site.file(ACL, "pattern readwrite gone/#").start();
        String token = token(rights());
        RawClient watcher = site.connect(bearing(token)).subscribe("gone/#", 1);
        RawClient revoked = site.connect(as("", "revoked")
                .login("x", token)
                .will(post("gone/1", "revoked").qos(1)));
        site.connect(
                as("", "kept").login("x", token).will(post("gone/2", "kept").qos(1)));

        site.rewrite(ACL, "pattern read gone/#\npattern write gone/2");
        revoked.ping();
        site.broker.disconnect("revoked");
        site.broker.disconnect("kept");

        assertThat(watcher.receiveUntil("kept")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMemberThatLosesItsRightLeavesTheGroupsMessagesToTheOthers(boolean persistent) throws Exception {
        site.start();
        String allowed = token(rights("allow all #"));
        Packets.Hello hello = as("", "loser").login("x", allowed).with(Property.RECEIVE_MAXIMUM, 1);
        RawClient loser = site.connect(persistent ? hello.persistent() : hello).subscribe("$share/g/jobs", 1);
        site.publish("jobs", "sent");
        site.publish("jobs", "waiting");
        int unacknowledged = loser.expect(PacketType.PUBLISH).packetId();
        RawClient other = site.connect(bearing(allowed)).subscribe("$share/g/jobs", 1);

        loser.publish(post(RENEW, token(rights())).qos(1)).ack(PacketType.PUBACK, unacknowledged);

        assertThat(other.receive().text()).isEqualTo("waiting");
        List.of("1", "2", "3", "end").forEach(text -> site.publish("jobs", text));
        assertThat(other.receiveUntil("end")).containsExactly("1", "2", "3");
        assertThat(site.count("shared.messages.returned")).isOne();
    }

    @Test
    void whatWaitsInTheConnectionMeetsTheNewRights() throws Exception {
        site.start();
        RawClient client = site.connect(bearing(token(rights("allow all #"))).with(Property.RECEIVE_MAXIMUM, 1))
                .subscribe("#", 1);
        site.publish("a", "sent");
        site.publish("a", "waiting");
        site.publish("b", "end");
        int unacknowledged = client.expect(PacketType.PUBLISH).packetId();
        // Its answer follows the deliveries on their way from the node.
        client.publish(post("b", "later").qos(1));

        client.publish(post(RENEW, token(rights("allow all b"))).qos(1)).ack(PacketType.PUBACK, unacknowledged);
        assertThat(client.receiveUntil("end")).isEmpty();
    }

    @Test
    void authRenewsAndARefusalThatCannotBeToldDisconnects() throws Exception {
        site.start();
        RawClient client = site.connect(as("", "c")
                .with(Property.AUTHENTICATION_METHOD, "jwt")
                .with(Property.AUTHENTICATION_DATA, token(rights()).getBytes(UTF_8)));
        assertThat(client.connack().get(Property.AUTHENTICATION_METHOD)).isEqualTo("jwt");
        assertThat(client.send(auth("jwt", token(rights("allow all a"))))
                        .expect(PacketType.AUTH)
                        .code())
                .isZero();
        assertThat(tryPublish(client, post("a", ""))).isZero();
        client.send(auth("jwt", token(rights().subject("bob")))).expectDisconnect(Reason.NOT_AUTHORIZED);

        site.connect(bearing(token(rights())))
                .send(auth("jwt", token(rights())))
                .expectDisconnect(Reason.PROTOCOL_ERROR);

        RawClient old = site.connect(Packets.hello(Version.MQTT_3_1_1, "old").login("x", token(rights())));
        old.publish(post(RENEW, token(rights())).qos(1))
                .post(post(RENEW, "nonsense").qos(1));
        old.expectClosed();
    }

    @Test
    void storedMessagesFollowTheConnectionThatTakesThem() throws Exception {
        site.file(ACL, "pattern read other\n")
                .set("queues.overflow[0].filter", "ruled/#")
                .set("queues.overflow[0].policy", "drop-oldest")
                .start();
        site.connect(as("", "c").persistent().login("x", token(rights("allow all a"))))
                .subscribe("#", 1)
                .disconnect();
        site.publish("a", "lost right");
        site.publish("b", "gained");
        site.publish("ruled/x", "gained too");
        site.publish("b", "end");

        RawClient back =
                site.connect(as("", "c").persistent().login("x", token(rights("allow all b", "allow all ruled/#"))));
        assertThat(back.receiveUntil("end")).containsExactly("gained", "gained too");
    }
}
