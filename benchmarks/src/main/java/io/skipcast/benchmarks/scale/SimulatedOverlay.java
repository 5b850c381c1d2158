package io.skipcast.benchmarks.scale;

import io.skipcast.node.model.Filter;
import io.skipcast.node.routing.interest.Interest;
import io.skipcast.node.routing.interest.RouteKeys;
import io.skipcast.skipgraph.Key;
import io.skipcast.skipgraph.SkipGraph;
import io.skipcast.skipgraph.SkipGraphMessage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;

/** The broker's Skip Graph and key layout on many brokers, joined by a queue. Each step says how many messages it took. */
final class SimulatedOverlay {
    private final List<Long> ids;
    private final Map<Long, SkipGraph> graphs = new HashMap<>();
    private final Deque<Runnable> network = new ArrayDeque<>();

    SimulatedOverlay(int brokers, Random random) {
        ids = random.longs(brokers).boxed().toList();
        ids.forEach(id -> graphs.put(id, new SkipGraph(id, ids, random, new SkipGraph.Effects() {
            @Override
            public void send(long to, SkipGraphMessage message) {
                network.add(() -> Objects.requireNonNull(graphs.get(to)).receive(id, message));
            }

            @Override
            public void multicastReceived(List<Key> localKeys, byte[] payload) {}
        })));
    }

    /** Inserts a subscriber key, and then tells the publishers that it affects. */
    int subscribe(int broker, String topic) {
        SkipGraph graph = graph(broker);
        graph.insert(
                RouteKeys.subscriber(Interest.in(Filter.parse(topic))),
                () -> graph.multicast(RouteKeys.publishersAffectedBy(List.of(topic)), new byte[0], () -> {}));
        return settle();
    }

    /** Inserts the publisher key under which a hot topic's route is cached. */
    void watch(int broker, String topic) {
        graph(broker).insert(RouteKeys.topicPublisher(topic), () -> {});
        settle();
    }

    /** Looks up a topic that has one subscriber. */
    int lookUp(int broker, String topic) {
        graph(broker).query(RouteKeys.subscribersOf(List.of(topic)), Integer.MAX_VALUE, result -> {
            if (result.entries().size() != 1) {
                throw new IllegalStateException("the lookup of " + topic + " found " + result.entries());
            }
        });
        return settle();
    }

    double meanKeysAndLinks() {
        return graphs.values().stream()
                .mapToLong(graph -> graph.keyCount() + graph.remoteLinkCount())
                .average()
                .orElseThrow();
    }

    private SkipGraph graph(int broker) {
        return Objects.requireNonNull(graphs.get(ids.get(broker)));
    }

    private int settle() {
        int messages = 0;
        for (; !network.isEmpty(); messages++) {
            network.removeFirst().run();
        }
        return messages;
    }
}
