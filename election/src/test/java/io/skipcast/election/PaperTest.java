package io.skipcast.election;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

/** The paper's claims, in the paper's order. */
class PaperTest {
    @Test
    void section3ANeighbourFirstHeardOfByAnotherPathKeepsItsEdges() {
        // Node 2 hears of the edge 1-3 through 3, and only then from 1. As printed, it would forget 1-3.
        Graph triangle = new Graph(Map.of(1L, List.of(2L, 3L), 2L, List.of(1L, 3L), 3L, List.of(1L, 2L)));
        Network.Delays slowBetween1And2 = (from, to, sentAt) -> sentAt + (from + to == 3 ? 100 : 1);

        Network run = Network.runAlgorithmA(triangle, slowBetween1And2, jointStart(triangle));

        assertThat(run.finishTimes).containsEntry(2L, 100L).hasSize(3);
        assertThat(run.nodes.get(2L).graph()).isEqualTo(triangle.adjacency());
    }

    @Test
    void section4Theorem1EveryNodeBuildsTheExactGraphAndNamesTheLargestId() {
        forRandomGraphs(400, (graph, random) -> {
            Network run =
                    Network.runAlgorithmA(graph, Network.unevenDelays(random.nextLong()), anyStart(graph, random));
            for (AlgorithmA node : run.nodes.values()) {
                assertThat(node.waitingFor()).isEmpty();
                assertThat(node.graph()).isEqualTo(graph.adjacency());
                assertThat(node.nodeCount()).isEqualTo(graph.nodes().size());
                assertThat(node.edgeCount()).isEqualTo(graph.edgeCount());
                assertThat(node.leader()).isEqualTo(Collections.max(graph.nodes()));
            }
        });
    }

    @Test
    void section5Theorem2EveryNodeFinishesAsEarlyAsUnderAStar() {
        forRandomGraphs(150, (graph, random) -> {
            Network.Delays delays = Network.unevenDelays(random.nextLong());
            Map<Long, Long> starts = anyStart(graph, random);

            assertThat(Network.runAlgorithmA(graph, delays, starts).finishTimes)
                    .hasSameSizeAs(graph.nodes())
                    .isEqualTo(Network.runAlgorithmAStar(graph, delays, starts).finishTimes);
        });
    }

    @Test
    void section5Theorem3ASynchronousRunTakesTheDiameterOrOneMore() {
        Set<Integer> extraSteps = new HashSet<>();
        forRandomGraphs(200, (graph, random) -> {
            List<Map<Long, Integer>> distances =
                    graph.nodes().stream().map(graph::distancesFrom).toList();
            int diameter = distances.stream()
                    .mapToInt(from -> Collections.max(from.values()))
                    .max()
                    .orElseThrow();
            int extra = distances.stream().anyMatch(from -> hasEdgeAt(diameter, from, graph)) ? 1 : 0;
            extraSteps.add(extra);

            Network run = Network.runAlgorithmA(graph, Network.UNIT_DELAYS, jointStart(graph));

            assertThat(Collections.max(run.finishTimes.values())).isEqualTo(diameter + extra);
        });
        assertThat(extraSteps).containsExactlyInAnyOrder(0, 1);
    }

    @Test
    void section6Theorem4BoundsTheMessagesAndASynchronousRunSendsTheMost() {
        forRandomGraphs(200, (graph, random) -> {
            long m = graph.edgeCount();
            long fewest = 2 * m * m - m * graph.nodes().size() + m;

            Network uneven =
                    Network.runAlgorithmA(graph, Network.unevenDelays(random.nextLong()), anyStart(graph, random));
            Network synchronous = Network.runAlgorithmA(graph, Network.UNIT_DELAYS, jointStart(graph));

            assertThat(uneven.messagesSent()).isBetween(fewest, fewest + m);
            assertThat(synchronous.messagesSent()).isEqualTo(fewest + m);
        });
    }

    private static boolean hasEdgeAt(int distance, Map<Long, Integer> from, Graph graph) {
        return graph.nodes().stream()
                .filter(node -> from.get(node) == distance)
                .flatMap(node -> graph.neighbours(node).stream())
                .anyMatch(other -> from.get(other) == distance);
    }

    private static Map<Long, Long> jointStart(Graph graph) {
        Map<Long, Long> starts = new HashMap<>();
        graph.nodes().forEach(node -> starts.put(node, 0L));
        return starts;
    }

    private static Map<Long, Long> anyStart(Graph graph, Random random) {
        List<Long> nodes = List.copyOf(graph.nodes());
        Map<Long, Long> starts = new HashMap<>();
        for (int left = 1 + random.nextInt(2 * nodes.size()); left > 0; left--) {
            starts.put(nodes.get(random.nextInt(nodes.size())), (long) random.nextInt(50));
        }
        return starts;
    }

    private static void forRandomGraphs(int runs, BiConsumer<Graph, Random> check) {
        for (int seed = 0; seed < runs; seed++) {
            Random random = new Random(new SplittableRandom(seed).nextLong());
            try {
                check.accept(Graph.random(random), random);
            } catch (AssertionError | RuntimeException failure) {
                throw new AssertionError("seed " + seed + ": " + failure.getMessage(), failure);
            }
        }
    }
}
