package io.skipcast.skipgraph;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks a settled cluster against the definition of a Multi-key Skip Graph. */
final class Structure {
    private Structure() {}

    /** Returns the keys that the cluster holds, in order. */
    static List<Entry> verify(Cluster cluster) {
        List<GraphNode> keys = new ArrayList<>();
        cluster.graphs.values().forEach(graph -> keys.addAll(verifiedKeysOf(graph)));
        keys.sort(Comparator.comparing(node -> node.position));
        List<GraphNode> all = new ArrayList<>();
        for (int i = cluster.members.size() - 1; i >= 0; i--) {
            all.add(cluster.graph(i).index().atOrBefore(Position.below(Key.EMPTY)));
        }
        all.addAll(keys);
        verifyList(all, 0);
        return keys.stream()
                .map(node -> new Entry(node.position.key(), node.position.owner()))
                .toList();
    }

    /** Each node links to the next, and the list splits by one more bit of the membership vector above. */
    private static void verifyList(List<GraphNode> list, int level) {
        if (list.isEmpty() || level == MembershipVector.LEVELS) {
            return;
        }
        List<GraphNode> zeros = new ArrayList<>();
        List<GraphNode> ones = new ArrayList<>();
        for (int i = 0; i < list.size(); i++) {
            GraphNode node = list.get(i);
            Position next = i + 1 < list.size() ? list.get(i + 1).position : Position.END;
            if (!node.link(level).equals(next)) {
                throw new AssertionError(
                        "At level %d, %s links to %s, not %s".formatted(level, node.position, node.link(level), next));
            }
            ((MembershipVector.hash(node.position.owner()) >>> level & 1) == 0 ? zeros : ones).add(node);
        }
        verifyList(zeros, level + 1);
        verifyList(ones, level + 1);
    }

    private static List<GraphNode> verifiedKeysOf(SkipGraph graph) {
        assertThat(graph.settled()).as("settled").isTrue();
        List<GraphNode> nodes = new ArrayList<>();
        long remoteLinks = 0;
        GraphNode node = graph.index().after(graph.index().atOrBefore(Position.below(Key.EMPTY)));
        for (; node != null; node = graph.index().after(node)) {
            if (node.hidden || node.state != GraphNode.State.LINKED || node.height() != MembershipVector.LEVELS) {
                throw new AssertionError(node.position + " is left behind as " + node.state);
            }
            Set<Position> remote = new HashSet<>();
            for (int level = 0; level < node.height(); level++) {
                Position link = node.link(level);
                if (link.owner() != node.position.owner() && !link.equals(Position.END)) {
                    remote.add(link);
                }
            }
            remoteLinks += remote.size();
            nodes.add(node);
        }
        assertThat(graph.keyCount()).isEqualTo(nodes.size());
        assertThat(graph.remoteLinkCount()).isEqualTo(remoteLinks);
        return nodes;
    }
}
