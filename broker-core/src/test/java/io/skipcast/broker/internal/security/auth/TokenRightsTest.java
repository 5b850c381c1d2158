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
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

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
