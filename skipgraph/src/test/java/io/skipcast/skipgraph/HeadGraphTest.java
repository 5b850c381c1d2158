package io.skipcast.skipgraph;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeadGraphTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 64, 1024})
    void isUndirectedConnectedAndSparse(int brokers) {
        List<Long> members = LongStream.range(0, brokers).boxed().toList();

        Map<Long, List<Long>> graph = HeadGraph.of(members);

        assertThat(List.copyOf(graph.keySet())).isEqualTo(members);
        graph.forEach((member, neighbours) -> {
            assertThat(neighbours).isSorted().doesNotHaveDuplicates().doesNotContain(member);
            neighbours.forEach(neighbour -> assertThat(graph.get(neighbour)).contains(member));
            if (member > 0) {
                assertThat(neighbours).as("level 0, which connects everyone").contains(member - 1);
            }
        });
        double meanDegree =
                graph.values().stream().mapToInt(List::size).average().orElseThrow();
        assertThat(meanDegree).isLessThan(Math.log(brokers) / Math.log(2) + 2);
    }
}
