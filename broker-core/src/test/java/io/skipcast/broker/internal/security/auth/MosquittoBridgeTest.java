package io.skipcast.broker.internal.security.auth;

import static io.skipcast.broker.internal.mqtt.codec.Packets.post;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.as;
import static io.skipcast.broker.internal.security.auth.SecuredBroker.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.broker.internal.mqtt.codec.RawClient;
import io.skipcast.broker.internal.mqtt.codec.Reply;
import io.skipcast.broker.testing.Programs;
import io.skipcast.broker.testing.TestCluster;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real Mosquitto at the edge, with the shortest bridge that its manual allows. */
class MosquittoBridgeTest extends SecuredBrokerCase {
    @ParameterizedTest
    @ValueSource(strings = {"", "pattern t/#", "pattern t/#\npattern $SYS/broker/connection/#"})
    void messagesCrossOnceEachWayAndKeepTheirRetainFlag(String acl) throws Exception {
        if (!acl.isEmpty()) {
            site.file(ACL, acl);
        }
        site.start();
        RawClient atHub = site.connect(as("", "hub")).subscribe("t/#", 1);
        int port = TestCluster.freePort();
        Path config = site.write("mosquitto.conf", """
            listener %d 127.0.0.1
            allow_anonymous true
            connection hub
            address 127.0.0.1:%d
            topic t/# both 1
            """.formatted(port, site.port()));
        Process edge = new ProcessBuilder(Programs.require("mosquitto").toString(), "-c", config.toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("mosquitto.log").toFile())
                .start();
        try {
            soon().until(() -> site.broker.clients("", 10).stream()
                            .filter(client -> client.subscriptions() == 1)
                            .count()
                    == 2);
            try (RawClient atEdge = RawClient.open(port).connect(as("", "edge")).subscribe("t/#", 1 | 0x0C)) {
                atEdge.publish(post("t/up", "up").qos(1));
                assertThat(atHub.receive().text()).isEqualTo("up");
                site.connect(as("", "p")).publish(post("t/down", "down").qos(1).retained());

                Reply down = atEdge.receive();
                assertThat(down.text()).isEqualTo("down");
                assertThat(down.retain()).isTrue();
                atEdge.publish(post("t/up", "end").qos(1));
                assertThat(atHub.receiveUntil("end")).containsExactly("down");
            }
        } finally {
            edge.destroyForcibly().waitFor();
        }
    }

    @Test
    void aBridgeReportsOnlyItsOwnState() {
        site.start();
        RawClient bridge = site.connect(as("", "edge")
                .will(post("$SYS/broker/connection/edge/state", "0").qos(1).retained()));
        RawClient watcher = site.connect(as("", "w")).subscribe("$SYS/broker/connection/#", 1);

        assertThat(tryPublish(bridge, post("$SYS/broker/connection/other/state", "forged")))
                .isEqualTo(NOT_AUTHORIZED);
        bridge.publish(post("$SYS/broker/connection/edge/state", "1").qos(1).retained())
                .close();
        assertThat(watcher.receiveUntil("0")).containsExactly("1");
    }
}
