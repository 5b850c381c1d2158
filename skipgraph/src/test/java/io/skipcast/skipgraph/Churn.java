package io.skipcast.skipgraph;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** Drives a cluster with random concurrent operations, and judges every query and multicast by a sorted oracle. */
final class Churn {
    final List<String> violations = new ArrayList<>();
    int checkedKeys;

    private final Cluster cluster;
    private final SplittableRandom random;
    private final int distinctKeys;
    private final Map<Entry, Life> oracle =
            new TreeMap<>(Comparator.comparing(Entry::key).thenComparingLong(Entry::owner));
    private final Map<Entry, Long> lastRemoval = new HashMap<>();
    private final Map<Long, Set<Entry>> reachedByMulticast = new HashMap<>();
    private long operations;
    private int unfinished;

    /** From an insert to the next removal. */
    private static final class Life {
        boolean visible;
    }

    Churn(long seed) {
        cluster = new Cluster(seed, 1 + (int) (seed % 9));
        random = cluster.random;
        distinctKeys = 4 << random.nextInt(4);
        cluster.listener = this::multicastReceived;
    }

    Churn withoutParking() {
        cluster.graphs.values().forEach(SkipGraph::disableParking);
        return this;
    }

    /** Leaves the last operations in flight. */
    Churn run(int steps) {
        for (int step = 0; step < steps; step++) {
            if (random.nextInt(300) == 0) {
                joinSeveral();
            }
            operate(cluster.anyRunningBroker());
            cluster.runFor(random.nextInt(20));
        }
        return this;
    }

    /** The survivors hear of the crash at different times. */
    Churn crashAndRebuild() {
        if (cluster.members.size() == 1) {
            cluster.admit();
        }
        long victim = cluster.anyRunningBroker();
        cluster.crash(victim);
        unfinished = 0;
        oracle.keySet().removeIf(entry -> entry.owner() == victim);
        oracle.replaceAll((entry, life) -> new Life());
        List<Long> survivors = List.copyOf(cluster.members);
        rebuild(survivors.get(survivors.size() - 1), survivors);
        for (long broker : survivors.subList(0, survivors.size() - 1)) {
            cluster.after(random.nextInt(300), () -> rebuild(broker, survivors));
        }
        return this;
    }

    Churn settleAndVerify() {
        cluster.settle();
        assertThat(unfinished).as("operations that never finished").isZero();
        assertThat(Structure.verify(cluster)).isEqualTo(List.copyOf(oracle.keySet()));
        return this;
    }

    private void rebuild(long broker, List<Long> survivors) {
        cluster.start(broker, survivors);
        List.copyOf(oracle.keySet()).stream()
                .filter(entry -> entry.owner() == broker)
                .forEach(this::insert);
    }

    /** A later newcomer may well start before an earlier one. */
    private void joinSeveral() {
        for (int count = 1 + random.nextInt(3); count > 0; count--) {
            long broker = cluster.admit();
            List<Long> knownMembers = List.copyOf(cluster.members);
            cluster.after(random.nextInt(100), () -> cluster.start(broker, knownMembers));
        }
    }

    private void operate(long broker) {
        operations++;
        Entry entry = new Entry(Cluster.key(random.nextInt(distinctKeys)), broker);
        switch (random.nextInt(9)) {
            case 0, 1 -> insert(entry);
            case 2 -> insertSeveral(broker);
            case 3, 4 -> remove(entry);
            case 5 -> {
                remove(entry);
                insert(entry);
            }
            case 6 -> multicast(broker);
            default -> query(broker);
        }
    }

    private void insert(Entry entry) {
        Life life = oracle.computeIfAbsent(entry, unused -> new Life());
        unfinished++;
        cluster.graphs.get(entry.owner()).insert(entry.key(), () -> {
            unfinished--;
            life.visible = true;
            // The instant that a key turns visible is when it is most easily missed.
            query(cluster.anyRunningBroker(), List.of(KeyRange.exactly(entry.key())));
            if (random.nextInt(4) == 0) {
                operate(entry.owner());
            }
        });
    }

    /** The keys are in any order, and may repeat. */
    private void insertSeveral(long broker) {
        List<Key> keys = random.ints(random.nextInt(random.nextInt(8) == 0 ? 20 : 3), 0, distinctKeys)
                .mapToObj(Cluster::key)
                .toList();
        List<Life> lives = keys.stream()
                .map(key -> oracle.computeIfAbsent(new Entry(key, broker), unused -> new Life()))
                .toList();
        unfinished++;
        cluster.graphs.get(broker).insert(keys, () -> {
            unfinished--;
            lives.forEach(life -> life.visible = true);
            query(
                    cluster.anyRunningBroker(),
                    keys.stream().map(KeyRange::exactly).toList());
        });
    }

    private void remove(Entry entry) {
        if (oracle.remove(entry) != null) {
            lastRemoval.put(entry, ++operations);
        }
        cluster.graphs.get(entry.owner()).remove(entry.key());
    }

    private void query(long broker) {
        query(broker, randomRanges());
    }

    private void query(long broker, List<KeyRange> ranges) {
        Judge judge = new Judge(ranges);
        cluster.graphs
                .get(broker)
                .query(ranges, Integer.MAX_VALUE, result -> judge.finish(new HashSet<>(result.entries())));
    }

    private void multicast(long broker) {
        long id = ++operations;
        List<KeyRange> ranges = randomRanges();
        Judge judge = new Judge(ranges);
        reachedByMulticast.put(id, new HashSet<>());
        byte[] payload = ByteBuffer.allocate(Long.BYTES).putLong(id).array();
        cluster.graphs.get(broker).multicast(ranges, payload, () -> judge.finish(reachedByMulticast.remove(id)));
    }

    private void multicastReceived(long broker, List<Key> keys, byte[] payload) {
        Set<Entry> reached = reachedByMulticast.get(ByteBuffer.wrap(payload).getLong());
        assertThat(reached).as("a multicast that is not done yet").isNotNull();
        for (Key key : keys) {
            Entry entry = new Entry(key, broker);
            reached.add(entry);
            if (!oracle.containsKey(entry)) {
                violations.add("delivered to removed " + entry);
            }
        }
    }

    private List<KeyRange> randomRanges() {
        List<KeyRange> ranges = new ArrayList<>();
        for (int count = 1 + random.nextInt(4); count > 0; count--) {
            int from = random.nextInt(distinctKeys);
            ranges.add(
                    switch (random.nextInt(8)) {
                        case 0 -> KeyRange.prefix(Key.EMPTY);
                        case 1, 2, 3 -> KeyRange.exactly(Cluster.key(from));
                        default -> new KeyRange(Cluster.key(from), Cluster.key(from + random.nextInt(6)));
                    });
        }
        return ranges;
    }

    /** Knows what one query or multicast must find, and what it may. */
    private final class Judge {
        private final List<KeyRange> ranges;
        private final Map<Entry, Life> visibleAtStart = new HashMap<>();
        private final long start = operations;

        Judge(List<KeyRange> ranges) {
            this.ranges = ranges;
            unfinished++;
            oracle.forEach((entry, life) -> {
                if (life.visible && matches(entry)) {
                    visibleAtStart.put(entry, life);
                }
            });
        }

        void finish(Set<Entry> found) {
            unfinished--;
            checkedKeys += visibleAtStart.size();
            visibleAtStart.forEach((entry, life) -> {
                if (oracle.get(entry) == life && !found.contains(entry)) {
                    violations.add("missed " + entry);
                }
            });
            for (Entry entry : found) {
                boolean existed = oracle.containsKey(entry) || lastRemoval.getOrDefault(entry, 0L) > start;
                if (!existed || !matches(entry)) {
                    violations.add("invented " + entry);
                }
            }
        }

        private boolean matches(Entry entry) {
            return ranges.stream().anyMatch(range -> range.contains(entry.key()));
        }
    }
}
