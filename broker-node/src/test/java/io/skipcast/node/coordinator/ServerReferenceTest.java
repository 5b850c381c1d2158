package io.skipcast.node.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.membership.Member;
import io.skipcast.node.model.ConnectRequest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerReferenceTest {
    @ParameterizedTest
    @CsvSource({
        "false, b:1883, ws://b/mqtt, b:1883",
        "true,  b:1883, ws://b/mqtt, ws://b/mqtt",
        "false, '',     ws://b/mqtt, ''",
        "true,  b:1883, '',          ''",
        "false, a:1883, ws://b/mqtt, ''",
        "true,  b:1883, ws://a/mqtt, ''"
    })
    void namesAnotherPortOfTheClientsKind(boolean overWebSocket, String mqtt, String websocket, String expected) {
        ConnectRequest client = new ConnectRequest("c", false, "", false, 60, 1, null, "t", false, overWebSocket, "");
        Member self = new Member(1, "a", 0, "a:5801", "a:1883", "ws://a/mqtt", "");
        Member target = new Member(2, "b", 0, "b:5801", mqtt, websocket, "");

        assertThat(ServerReference.of(client, self, target)).isEqualTo(expected);
    }
}
