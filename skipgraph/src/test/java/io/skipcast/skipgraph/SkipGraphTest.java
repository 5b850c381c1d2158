package io.skipcast.skipgraph;

import static io.skipcast.skipgraph.Cluster.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SkipGraphTest {
    private static final List<KeyRange> EVERYTHING = List.of(KeyRange.prefix(Key.EMPTY));

    private final List<String> log = new ArrayList<>();

    @Test
    void aLoneBrokerAnswersAtOnceAndSendsNothing() {
        Cluster cluster = new Cluster(1, 1);
        SkipGraph graph = cluster.graph(0);
        cluster.listener = (broker, keys, payload) -> log.add("reached " + keys);

        graph.insert(key("a"), () -> graph.multicast(EVERYTHING, new byte[0], () -> log.add("done")));
        graph.remove(key("a"));
        graph.query(EVERYTHING, 100, result -> log.add("found " + result.entries()));
        graph.query(List.of(), 100, result -> log.add("no ranges, " + result.hops() + " hops"));

        assertThat(log).containsExactly("reached [a]", "done", "found []", "no ranges, 0 hops");
        assertThat(cluster.messages).isZero();
        assertThat(graph.settled()).isTrue();
    }

    @Test
    void aLongChainOfCallbacksDoesNotDeepenTheStack() {
        SkipGraph graph = new Cluster(1, 1).graph(0);

        insertOneByOne(graph, 30_000);

        assertThat(graph.keyCount()).isEqualTo(30_000);
    }

    @Test
    void aCallbackThatThrowsStrandsNoOtherWork() {
        SkipGraph graph = new Cluster(1, 1).graph(0);

        assertThatIllegalStateException()
                .isThrownBy(() -> graph.insert(key("a"), () -> {
                    graph.insert(key("b"), () -> log.add("b is visible"));
                    throw new IllegalStateException();
                }));

        assertThat(log).containsExactly("b is visible");
        assertThat(graph.settled()).isTrue();
    }

    @Test
    void aKeyRemovedWhileItInsertsStillReportsBackAndThenLeaves() {
        Cluster cluster = new Cluster(1, 3);
        SkipGraph graph = cluster.graph(2);

        graph.insert(key("a"), () -> log.add("visible"));
        graph.remove(key("a"));
        assertThat(graph.settled()).isFalse();
        cluster.settle();

        assertThat(log).containsExactly("visible");
        assertThat(Structure.verify(cluster)).isEmpty();
    }

    @Test
    void sixteenKeysLeaveAtATimeAndTheRestReviveForFree() {
        Cluster cluster = new Cluster(1, 2);
        for (int i = 0; i < 200; i++) {
            cluster.graph(i).insert(key(i), () -> {});
        }
        cluster.settle();
        SkipGraph graph = cluster.graph(1);
        Set<Key> leaving = new HashSet<>();
        cluster.wiretap = message -> {
            if (message instanceof Messages.Unlink unlink) {
                leaving.add(unlink.key().key());
            }
        };

        for (int i = 1; i < 200; i += 2) {
            graph.remove(key(i));
        }
        for (int i = 1; i < 200; i += 2) {
            graph.insert(key(i), () -> log.add("visible"));
        }
        assertThat(log).as("visible before any message arrives").hasSizeGreaterThanOrEqualTo(100 - 16);
        cluster.settle();

        assertThat(leaving).hasSize(16);
        assertThat(log).hasSize(100);
        assertThat(Structure.verify(cluster)).hasSize(200);
    }

    @Test
    void aThousandAdjacentKeysLeaveTogether() {
        Cluster cluster = new Cluster(1, 8);
        for (int i = 0; i < 1000; i++) {
            cluster.graph(i).insert(key(i), () -> {});
        }
        cluster.settle();

        for (int i = 0; i < 1000; i++) {
            cluster.graph(i).remove(key(i));
        }

        assertThat(cluster.query(cluster.graph(0), EVERYTHING, 100).entries()).isEmpty();
        assertThat(Structure.verify(cluster)).isEmpty();
    }

    @Test
    void linksNameTheNeighbourAtEachLevel() {
        Cluster cluster = new Cluster(1, 2);
        long first = cluster.members.get(0);
        long second = cluster.members.get(1);
        cluster.graph(0).insert(key("a"), () -> {});
        cluster.graph(1).insert(key("b"), () -> {});
        cluster.settle();

        assertThat(cluster.graph(0).linksOf(key("a")))
                .containsOnly(second)
                .hasSize(MembershipVector.sharedLevels(first, second));
        assertThat(cluster.graph(0).linksOf(key("b"))).isEmpty();
        assertThat(cluster.graph(1).linksOf(key("b"))).isEmpty();
    }

    @Test
    void badArgumentsAreNamed() {
        Cluster cluster = new Cluster(1, 1);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> cluster.start(7, List.of(1L, 2L)))
                .withMessageContaining("not among");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> cluster.start(7, List.of(7L, 7L)))
                .withMessageContaining("twice");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> cluster.query(cluster.graph(0), EVERYTHING, -1))
                .withMessageContaining("maxBytes");
    }

    private static void insertOneByOne(SkipGraph graph, int count) {
        if (count > 0) {
            graph.insert(key(count), () -> insertOneByOne(graph, count - 1));
        }
    }
}
