package io.skipcast.skipgraph;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;

/**
 * The graph that the brokers' head keys alone form. Heads sort newest broker first and below all real keys, so their
 * links follow from the member list, and a join changes none of them.
 */
public final class HeadGraph {
    private HeadGraph() {}

    /** Each member's neighbours, oldest first. The graph is undirected, connected and of logarithmic mean degree. */
    public static Map<Long, List<Long>> of(List<Long> membersOldestFirst) {
        requireDistinct(membersOldestFirst);
        Map<Long, List<Long>> graph = new LinkedHashMap<>();
        for (int index = 0; index < membersOldestFirst.size(); index++) {
            long member = membersOldestFirst.get(index);
            List<Long> older = new ArrayList<>(new LinkedHashSet<>(rightNeighbours(membersOldestFirst, index)));
            Collections.reverse(older);
            for (long neighbour : older) {
                graph.computeIfAbsent(neighbour, unused -> new ArrayList<>()).add(member);
            }
            graph.put(member, older);
        }
        graph.replaceAll((member, neighbours) -> List.copyOf(neighbours));
        return Collections.unmodifiableMap(graph);
    }

    /** The head of {@code self}, linked at every level. */
    static GraphNode headOf(long self, List<Long> membersOldestFirst) {
        requireDistinct(membersOldestFirst);
        int index = membersOldestFirst.indexOf(self);
        if (index < 0) {
            throw new IllegalArgumentException("Broker " + self + " is not among the members " + membersOldestFirst);
        }
        List<Long> neighbours = rightNeighbours(membersOldestFirst, index);
        GraphNode head = new GraphNode(Position.head(self), GraphNode.State.LINKED);
        for (int level = 0; level < MembershipVector.LEVELS; level++) {
            head.addLevels(1, level < neighbours.size() ? Position.head(neighbours.get(level)) : Position.END);
        }
        return head;
    }

    /** For each level, the next older member in the same list. Ends at the first level that has none. */
    private static List<Long> rightNeighbours(List<Long> members, int index) {
        List<Long> neighbours = new ArrayList<>();
        for (int older = index - 1; older >= 0; older--) {
            int sharedLevels = MembershipVector.sharedLevels(members.get(index), members.get(older));
            while (neighbours.size() < sharedLevels) {
                neighbours.add(members.get(older));
            }
        }
        return neighbours;
    }

    private static void requireDistinct(List<Long> members) {
        if (new HashSet<>(members).size() != members.size()) {
            throw new IllegalArgumentException("A broker is listed twice in " + members);
        }
    }
}
