package io.skipcast.skipgraph;

import static io.skipcast.skipgraph.Cluster.key;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Costs in hops and messages, which depend on the seed alone. The figures in the manual are this test's output. */
class CostTest {
    private static final int LOOKUPS = 1000;
    private static final List<KeyRange> EVERYTHING = List.of(KeyRange.prefix(key("k/")));

    @ParameterizedTest
    @CsvSource({"4,1", "16,1", "64,1", "256,1", "1024,1", "4,1024", "16,256", "64,64", "256,16", "1024,8"})
    void lookupHopsGrowWithTheLogarithmOfBrokersAndNotWithKeys(int brokers, int keysEach) {
        Cluster cluster = new Cluster(1, brokers);
        List<Entry> entries = new ArrayList<>();
        for (int i = 0; i < brokers * keysEach; i++) {
            entries.add(new Entry(key(Long.toHexString(cluster.random.nextLong())), cluster.members.get(i % brokers)));
        }
        for (Entry entry : entries) {
            cluster.graphs.get(entry.owner()).insert(entry.key(), () -> {});
            cluster.settle();
        }
        double messagesPerInsert = (double) cluster.messages / entries.size();
        double remoteLinks = cluster.graphs.values().stream()
                .mapToLong(SkipGraph::remoteLinkCount)
                .sum();

        double hops = 0;
        for (int i = 0; i < LOOKUPS; i++) {
            Entry wanted = entries.get(cluster.random.nextInt(entries.size()));
            SkipGraph asker = cluster.graphs.get(cluster.anyRunningBroker());
            QueryResult result = cluster.query(asker, List.of(KeyRange.exactly(wanted.key())), 1024);
            assertThat(result.entries()).containsExactly(wanted);
            hops += result.hops();
        }

        System.out.printf(
                "%d brokers, %d keys each: %.1f hops, %.1f messages per insert, %.1f remote links per key%n",
                brokers, keysEach, hops / LOOKUPS, messagesPerInsert, remoteLinks / entries.size());
        assertThat(hops / LOOKUPS).isPositive().isLessThan(Math.log(brokers) / Math.log(2) + 1);
        assertThat(Structure.verify(cluster)).hasSameSizeAs(entries);
    }

    /** Ascending keys dealt out in turn are the worst case both for concurrent inserts and for a scan. */
    @Test
    void aBurstOfAlternatingKeysIsCheapToInsertAndToScan() {
        int keys = Integer.getInteger("skipgraph.keys", 20_000);
        Cluster cluster = new Cluster(1, 4);
        insertInTurn(cluster, keys);
        System.out.printf("Burst of %d inserts: %.1f messages each%n", keys, (double) cluster.messages / keys);
        assertThat(cluster.messages).isLessThan(8L * keys);

        cluster.resetCounts();
        QueryResult result = cluster.query(cluster.graph(1), EVERYTHING, Integer.MAX_VALUE);
        System.out.printf("Query of them all: %d hops, %d messages%n", result.hops(), cluster.messages);
        assertThat(result.entries()).hasSize(keys).isEqualTo(Structure.verify(cluster));
        assertThat(result.hops()).isLessThan(5);
        assertThat(cluster.messages).isLessThan(keys / 200);

        cluster.resetCounts();
        Set<Key> reached = new HashSet<>();
        cluster.listener = (broker, inRange, payload) -> reached.addAll(inRange);
        assertThat(cluster.multicast(cluster.graph(2), EVERYTHING, new byte[10]))
                .isTrue();
        System.out.printf("Multicast to them all: %d messages%n", cluster.messages);
        assertThat(reached).hasSize(keys);
        assertThat(cluster.messages).isLessThan(keys / 200);
        assertThat(cluster.largestMessageBytes).isLessThan(66_000);
    }

    @Test
    void thousandsOfLookupsShareAFewMessages() {
        Cluster cluster = new Cluster(2, 4);
        insertInTurn(cluster, 6000);
        List<KeyRange> ranges = new ArrayList<>();
        for (int i = 0; i < 6000; i++) {
            ranges.add(KeyRange.exactly(key(i % 2000 * 3)));
        }
        Collections.shuffle(ranges, new Random(2));
        cluster.resetCounts();

        assertThat(cluster.query(cluster.graph(3), ranges, 1 << 20).entries()).hasSize(2000);
        assertThat(cluster.messages).isLessThan(40);
    }

    @ParameterizedTest
    @CsvSource({"0,true", "500,true", "5000,true", "17999,true", "18000,false"})
    void aQueryIsTruncatedJustWhenItsKeysExceedTheLimit(int maxBytes, boolean truncated) {
        Cluster cluster = new Cluster(3, 8);
        insertInTurn(cluster, 18_000 / key(0).length());
        cluster.resetCounts();

        QueryResult result = cluster.query(cluster.graph(5), EVERYTHING, maxBytes);

        assertThat(result.truncated()).isEqualTo(truncated);
        int foundBytes = result.entries().size() * key(0).length();
        assertThat(foundBytes).isBetween(truncated ? 0 : maxBytes, maxBytes);
        assertThat(cluster.largestMessageBytes).isLessThan(maxBytes + 300);
        assertThat(cluster.graph(5).settled()).isTrue();
    }

    private static void insertInTurn(Cluster cluster, int keys) {
        for (int i = 0; i < keys; i++) {
            cluster.graph(i).insert(key(i), () -> {});
        }
        cluster.settle();
    }
}
