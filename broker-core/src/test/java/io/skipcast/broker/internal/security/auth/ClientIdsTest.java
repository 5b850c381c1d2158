package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.security.auth.SecuredBroker.as;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.passwords;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.Property;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ClientIdsTest extends SecuredBrokerCase {
    private static final int NOT_ITS_ID = Reason.CLIENT_IDENTIFIER_NOT_VALID.code();

    @BeforeEach
    void takePasswords() {
        site.file(PASSWORDS, passwords("ann", "an", "ann/x")).set("auth.allow-anonymous", "true");
    }

    @Test
    void nobodyElseCanBlockAReservedId() {
        site.set("auth.client-ids", "reserved").start();

        for (String other : new String[] {"an", "ann/x", ""}) {
            assertThat(site.attempt(as(other, "ann/x/phone").persistent()))
                    .as(other)
                    .isEqualTo(NOT_ITS_ID);
        }

        assertThat(site.denied("client_id")).isEqualTo(3);
        site.connect(as("ann", "ann/x/phone").persistent());
        site.connect(as("ann/x", "ann%2Fx/phone"));
        site.connect(as("an", "unreserved"));
    }

    @Test
    void aUserHasOnlyItsOwnIdsAndThoseThatItWasAssigned() {
        site.set("auth.client-ids", "own").start();

        assertThat(site.attempt(as("an", "ann"))).isEqualTo(NOT_ITS_ID);
        assertThat(site.attempt(as("", "ann"))).isEqualTo(NOT_ITS_ID);
        assertThat(site.attempt(as("ann", "unreserved"))).isEqualTo(NOT_ITS_ID);

        site.connect(as("ann", "ann"));
        site.connect(as("ann", "ann/phone"));
        site.connect(as("", "/kiosk"));
        Object assigned = site.connect(as("ann", "").persistent()).connack().get(Property.ASSIGNED_CLIENT_ID);
        site.connect(as("ann", (String) assigned).persistent());
    }
}
