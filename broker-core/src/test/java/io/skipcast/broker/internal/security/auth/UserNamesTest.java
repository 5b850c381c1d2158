package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.as;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import io.skipcast.broker.internal.mqtt.codec.Packets;
import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.plugin.Authenticator;
import io.skipcast.broker.plugin.Credentials;
import io.skipcast.broker.plugin.Verdict;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UserNamesTest extends TokenCase {
    @BeforeEach
    void takePasswordsAndTokens() {
        site.file(PASSWORDS, SecuredBroker.passwords("backend"))
                .file(SECRET_FILE, SECRET)
                .set("auth.jwt.audience", "mqtt");
    }

    @Test
    void aTokenCannotBeAUserOfThePasswordFile() throws Exception {
        site.start();
        assertThat(site.attempt(tokenOf("backend"))).isEqualTo(NOT_AUTHORIZED);
        assertThat(site.denied("name_taken")).isOne();

        RawClient ann = site.connect(tokenOf("ann"));
        site.rewrite(PASSWORDS, SecuredBroker.passwords("backend", "ann"));
        ann.expectDisconnect(Reason.NOT_AUTHORIZED);
    }

    @Test
    void aPrefixKeepsEqualNamesApart() throws Exception {
        site.set("auth.jwt.user-prefix", "sso:")
                .file(ACL, "user backend\ntopic #\npattern users/%u")
                .start();
        RawClient holder = site.connect(tokenOf("backend"));

        assertThat(tryPublish(holder, post("users/backend", ""))).isEqualTo(NOT_AUTHORIZED);
        assertThat(tryPublish(holder, post("users/sso:backend", ""))).isZero();
    }

    @Test
    void theOperatorMayMakeThemOne() throws Exception {
        site.set("auth.shared-user-names", "true")
                .file(ACL, "user backend\ntopic #")
                .start();
        assertThat(tryPublish(site.connect(tokenOf("backend")), post("any", "")))
                .isZero();
    }

    @Test
    void twoSourcesThatCanGiveAnyNameNeedAPrefixWhichThenBelongsToOne() {
        site.builder.plugin(new Authenticator() {
            @Override
            public String name() {
                return "directory";
            }

            @Override
            public CompletionStage<Verdict> authenticate(Credentials credentials) {
                return CompletableFuture.completedFuture(Verdict.allow(credentials.clientId()));
            }
        });
        assertRefusedAtStart("auth.jwt.user-prefix", "auth.shared-user-names");

        site.set("auth.jwt.user-prefix", "sso:").start();
        assertThat(site.attempt(as("", "ann"))).isZero();
        assertThat(site.attempt(as("", "sso:ann"))).isEqualTo(NOT_AUTHORIZED);
        assertThat(site.attempt(as("", "backend"))).isEqualTo(NOT_AUTHORIZED);
    }

    private static Packets.Hello tokenOf(String user) throws JOSEException {
        return bearing(signWithSecret(SECRET, claims().subject(user)));
    }
}
