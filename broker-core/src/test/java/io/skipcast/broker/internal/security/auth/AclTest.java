package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.as;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.testing.LogCapture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AclTest extends SecuredBrokerCase {
    private static final String RULES = """
            user ann
            topic read news/#
            topic deny news/secret
            topic write out/#

            user root
            topic #

            user monitor
            topic $SYS/#
            """;

    @BeforeEach
    void start() {
        site.file(PASSWORDS, SecuredBroker.passwords("ann", "root", "monitor", "nobody"))
                .file(ACL, RULES)
                .set("monitoring.sys-interval", "200ms")
                .start();
    }

    @Test
    void whatNoRuleGrantsIsDenied() {
        RawClient root = site.connect(as("root", "r")).subscribe("#", 1);
        RawClient nobody = site.connect(as("nobody", "n"));
        RawClient ann = site.connect(as("ann", "a"));

        assertThat(trySubscribe(nobody, "#")).isEqualTo(NOT_AUTHORIZED);
        assertThat(trySubscribe(ann, "out/#")).isEqualTo(NOT_AUTHORIZED);
        assertThat(trySubscribe(ann, "news/secret")).isEqualTo(NOT_AUTHORIZED);
        assertThat(tryPublish(nobody, post("out/1", "denied"))).isEqualTo(NOT_AUTHORIZED);
        assertThat(tryPublish(ann, post("news/1", "denied").retained())).isEqualTo(NOT_AUTHORIZED);
        ann.publish(post("out/1", "end").qos(1));
        assertThat(root.receiveUntil("end")).isEmpty();
        assertThat(site.count("subscriptions.denied")).isEqualTo(3);
        assertThat(site.count("publishes.denied")).isEqualTo(2);
    }

    @Test
    void aWideFilterBringsOnlyWhatMayBeReadRetainedOrLive() {
        RawClient root = site.connect(as("root", "r"));
        List<String> topics = List.of("news/secret", "other", "news/1");
        topics.forEach(
                topic -> root.publish(post(topic, "retained " + topic).qos(1).retained()));
        RawClient ann = site.connect(as("ann", "a")).subscribe("#", 1);
        topics.forEach(topic -> site.publish(topic, "live " + topic));
        site.publish("news/2", "end");

        assertThat(ann.receiveUntil("end")).containsExactly("retained news/1", "live news/1");
    }

    @Test
    void aSharedSubscriptionNeedsTheRightToAllThatItMatches() {
        RawClient ann = site.connect(as("ann", "a"));

        for (String filter : List.of("#", "other", "news/+")) {
            assertThat(trySubscribe(ann, "$share/news/" + filter)).isEqualTo(NOT_AUTHORIZED);
        }
        ann.subscribe("$share/group/news/sport/#", 1);
        site.publish("news/sport/1", "goal");
        assertThat(ann.receive().text()).isEqualTo("goal");
    }

    @Test
    void sysNeedsARuleOfItsOwnAndNobodyWritesThere() {
        RawClient monitor = site.connect(as("monitor", "m"));

        assertThat(trySubscribe(site.connect(as("root", "r")), "$SYS/#")).isEqualTo(NOT_AUTHORIZED);
        assertThat(tryPublish(monitor, post("$SYS/brokers", ""))).isEqualTo(NOT_AUTHORIZED);
        assertThat(monitor.subscribe("$SYS/#", 0).receive().topic()).startsWith("$SYS/brokers/");
    }

    @Test
    void aWillNeedsTheRightAtConnectAndAtTheEnd() {
        RawClient root = site.connect(as("root", "r")).subscribe("#", 1);
        assertThat(site.attempt(as("ann", "a").will(post("news/1", "refused")))).isEqualTo(NOT_AUTHORIZED);
        RawClient outdated =
                site.connect(as("ann", "b").will(post("out/old", "outdated").qos(1)));
        RawClient allowed =
                site.connect(as("ann", "c").will(post("out/new", "end").qos(1)));

        site.rewrite(ACL, RULES.replace("out/#", "out/new"));
        outdated.close();
        soon().until(() -> site.broker.clients("", 10).size() == 2);
        allowed.close();
        assertThat(root.receiveUntil("end")).isEmpty();
    }

    @Test
    void newRulesReachOpenConnectionsAndWhatAStoredSessionHasQueued() {
        site.connect(as("ann", "away").persistent()).subscribe("news/#", 1).disconnect();
        RawClient ann = site.connect(as("ann", "here"))
                .subscribe("news/#", 1)
                .publish(post("out/1", "").qos(1));
        site.publish("news/old", "before");
        assertThat(ann.receive().text()).isEqualTo("before");

        site.rewrite(ACL, "user ann\ntopic read news/new");
        soon().until(() -> tryPublish(ann, post("out/1", "")) == NOT_AUTHORIZED);
        site.publish("news/old", "after");
        site.publish("news/new", "end");
        assertThat(ann.receiveUntil("end")).isEmpty();
        assertThat(site.connect(as("ann", "away").persistent()).receiveUntil("end"))
                .isEmpty();
    }

    @Test
    void aBrokenOrMissingFileKeepsTheOldRules() throws IOException {
        Path file = site.write(ACL, "user nobody\ntopic #\ntopic raed x");
        soon().until(() -> site.count("auth.reloads.failed") == 1);
        assertRefusedAtStart(ACL, "line 3", "raed");
        Files.delete(file);
        soon().until(() -> site.count("auth.reloads.failed") == 2);

        assertThat(tryPublish(site.connect(as("nobody", "n")), post("out/1", "")))
                .isEqualTo(NOT_AUTHORIZED);
        assertThat(tryPublish(site.connect(as("ann", "a")), post("out/1", ""))).isZero();
    }

    @Test
    void everyRefusalIsLoggedWithWhoWhereAndWhy() {
        try (LogCapture log = new LogCapture()) {
            site.attempt(as("", "a").login("ann", "wrong"));
            site.attempt(as("eve", "e\nforged"));
            site.attempt(as("", "nameless"));
            site.attempt(as("ann", "w").will(post("news/1", "")));
            RawClient ann = site.connect(as("ann", "mine").persistent());
            site.attempt(as("root", "mine"));
            tryPublish(ann, post("news/1", ""));
            trySubscribe(ann, "out/#");

            log.awaitLine("Refused CONNECT", "client=\"a\" user=\"ann\" address=\"127.0.0.1:", "password is wrong");
            log.awaitLine("Refused CONNECT", "e\\u000Aforged", "nothing vouches");
            log.awaitLine("Refused CONNECT", "nameless", "auth.allow-anonymous");
            log.awaitLine("Refused CONNECT", "will on news/1");
            log.awaitLine("Refused CONNECT", "user=\"root\"", "belongs to another user");
            log.awaitLine("Refused PUBLISH", "client=\"mine\" user=\"ann\"", "news/1");
            log.awaitLine("Refused SUBSCRIBE", "client=\"mine\" user=\"ann\"", "out/#");
        }
        assertThat(List.of("wrong_password", "unknown_user", "no_credentials", "will_topic", "session_owner"))
                .allSatisfy(reason -> assertThat(site.denied(reason)).as(reason).isOne());
    }
}
