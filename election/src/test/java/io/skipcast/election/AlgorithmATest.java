package io.skipcast.election;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.junit.jupiter.api.Test;

class AlgorithmATest {
    private final List<ElectionMessage> sent = new ArrayList<>();

    @Test
    void aNodeOnItsOwnLeadsAtOnce() {
        AlgorithmA node = node(7, 0);
        node.start();

        assertThat(node.leader()).isEqualTo(7);
        assertThat(node.graph()).isEqualTo(Map.of(7L, Set.of()));
        assertThat(sent).isEmpty();
    }

    @Test
    void startsOnlyOnce() {
        AlgorithmA node = node(7, 2);
        node.start();
        node.start();

        assertThat(sent).containsExactly(greeting(7, 0, 2), greeting(7, 1, 2));
    }

    @Test
    void aStuckRunNamesTheNodesWithMissingEdgesAndNoLeader() {
        AlgorithmA node = node(1, 1);
        assertThat(node.waitingFor()).containsExactly(1L);

        node.receive(0, greeting(2, 0, 2));

        assertThat(node.finished()).isFalse();
        assertThat(node.waitingFor()).containsExactly(2L);
        assertThatIllegalStateException().isThrownBy(node::leader).withMessageContaining("[2]");
    }

    @Test
    void refusesImpossibleMessagesAndStaysUnchanged() {
        AlgorithmA node = node(1, 2);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.receive(2, greeting(2, 0, 1)))
                .withMessageContaining("no port 2");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.receive(0, greeting(1, 0, 2)))
                .withMessageContaining("has our id");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.receive(0, new ElectionMessage(1, 0, 5, OptionalLong.of(2))))
                .withMessageContaining("degree 2, not 5");
        assertThat(sent).isEmpty();
        assertThat(node.nodeCount()).isOne();
    }

    private AlgorithmA node(long id, int degree) {
        return new AlgorithmA(id, degree, (port, message) -> sent.add(message));
    }

    private static ElectionMessage greeting(long node, int port, int degree) {
        return new ElectionMessage(node, port, degree, OptionalLong.empty());
    }
}
