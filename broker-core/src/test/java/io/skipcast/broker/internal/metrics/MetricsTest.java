package io.skipcast.broker.internal.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.skipcast.node.NodeStatus;
import io.skipcast.node.membership.Member;
import io.skipcast.node.stats.Stats;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MetricsTest {
    @Test
    void aMemberIsUnreplicatedWhileItsOwnStateHasOneCopy() {
        StatusBoard board = new StatusBoard("a", Runnable::run);
        try (Metrics metrics = new Metrics("a", null, new Stats())) {
            metrics.gauges(board, true);
            var unreplicated = metrics.registry().get("skipcast.unreplicated").gauge();
            assertThat(unreplicated.value()).as("before it has joined").isZero();

            board.show(replicated("b"));
            assertThat(unreplicated.value()).isOne();

            board.show(replicated("a"));
            assertThat(unreplicated.value()).isZero();
        }
    }

    private static NodeStatus replicated(String name) {
        List<Member> members = List.of(member(1, "a"), member(2, "b"));
        return new NodeStatus(
                NodeStatus.State.READY,
                "",
                1,
                members,
                Set.of(),
                Set.of(name),
                "a",
                Map.of(),
                0,
                0,
                0,
                0,
                0,
                0,
                0,
                0,
                0,
                0);
    }

    private static Member member(long id, String name) {
        return new Member(id, name, 0, name + ":5801", "", "", "");
    }
}
