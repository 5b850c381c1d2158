package io.skipcast.election;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** An undirected graph. A neighbour's position in a node's list is its port. */
record Graph(Map<Long, List<Long>> ports) {
    /** Connected, with 2 to 12 nodes, and anything from a tree to nearly complete. */
    static Graph random(Random random) {
        List<Long> ids = random.longs(2 + random.nextInt(11)).boxed().toList();
        Map<Long, List<Long>> ports = new TreeMap<>();
        ids.forEach(id -> ports.put(id, new ArrayList<>()));
        double density = Math.pow(random.nextDouble(), 3);
        for (int i = 1; i < ids.size(); i++) {
            int parent = random.nextInt(i);
            for (int j = 0; j < i; j++) {
                if (j == parent || random.nextDouble() < density) {
                    ports.get(ids.get(i)).add(ids.get(j));
                    ports.get(ids.get(j)).add(ids.get(i));
                }
            }
        }
        ports.values().forEach(list -> Collections.shuffle(list, random));
        return new Graph(ports);
    }

    Set<Long> nodes() {
        return ports.keySet();
    }

    List<Long> neighbours(long node) {
        return ports.get(node);
    }

    int edgeCount() {
        return ports.values().stream().mapToInt(List::size).sum() / 2;
    }

    Map<Long, Set<Long>> adjacency() {
        Map<Long, Set<Long>> adjacency = new HashMap<>();
        ports.forEach((node, list) -> adjacency.put(node, Set.copyOf(list)));
        return adjacency;
    }

    Map<Long, Integer> distancesFrom(long origin) {
        Map<Long, Integer> distances = new HashMap<>(Map.of(origin, 0));
        Deque<Long> queue = new ArrayDeque<>(List.of(origin));
        while (!queue.isEmpty()) {
            long node = queue.remove();
            for (long next : neighbours(node)) {
                if (distances.putIfAbsent(next, distances.get(node) + 1) == null) {
                    queue.add(next);
                }
            }
        }
        return distances;
    }
}
