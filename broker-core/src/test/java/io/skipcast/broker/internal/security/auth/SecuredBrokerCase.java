package io.skipcast.broker.internal.security.auth;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skipcast.broker.ConfigException;
import io.skipcast.broker.internal.mqtt.codec.PacketType;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.Properties;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** What the tests of a guarded broker share. */
abstract class SecuredBrokerCase {
    static final String PASSWORDS = "auth.password-file";
    static final String ACL = "auth.acl-file";
    static final int BAD_CREDENTIALS = Reason.BAD_USER_NAME_OR_PASSWORD.code();
    static final int NOT_AUTHORIZED = Reason.NOT_AUTHORIZED.code();
    static final int UNAVAILABLE = Reason.SERVER_UNAVAILABLE.code();

    @TempDir
    Path folder;

    SecuredBroker site;

    @BeforeEach
    void prepare() {
        site = new SecuredBroker(folder);
    }

    @AfterEach
    void stop() {
        site.close();
    }

    /** The reason code of a publish at QoS 1. */
    static int tryPublish(RawClient client, Packets.Post message) {
        client.post(message.qos(1));
        return client.expect(PacketType.PUBACK).code();
    }

    static int trySubscribe(RawClient client, String filter) {
        return client.trySubscribe(new Properties(), 1, filter).get(0);
    }

    void assertRefusedAtStart(String... parts) {
        assertThatThrownBy(site.builder::check)
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll(parts);
    }
}
